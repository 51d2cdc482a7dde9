local M = {}

function M.check()
  vim.health.start("vouch")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end
  local program = vim.lsp.config.vouch.cmd[1]
  if vim.fn.executable(program) == 0 then
    return vim.health.error(program .. " is not on PATH", "Run `make build` in the plugin's clone, or install vouch")
  end
  local result = vim.system({ program, "doctor", "--json" }):wait()
  local ok, report = pcall(vim.json.decode, result.stdout)
  if not ok or not report.findings then
    return vim.health.error("`vouch doctor` failed: " .. result.stderr)
  end
  for _, finding in ipairs(report.findings) do
    local text = finding.name .. ": " .. finding.text
    if finding.ok then
      vim.health.ok(text)
    elseif finding.required then
      vim.health.error(text)
    else
      vim.health.info(text)
    end
  end
end

return M
