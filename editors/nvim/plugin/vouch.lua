if vim.g.loaded_vouch or vim.fn.has("nvim-0.11") == 0 then
  return
end
vim.g.loaded_vouch = true

vim.api.nvim_create_user_command("Vouch", function(command)
  require("vouch.command").run(command)
end, {
  nargs = "*",
  range = true,
  desc = "Start, follow or answer a run of vouch",
  complete = function(lead, line)
    return require("vouch.command").complete(lead, line)
  end,
})

local mapped = "translate-go translate-java do plan fix test refactor explain compare "
  .. "runs log review apply reject cancel"
for name in mapped:gmatch("%S+") do
  local command = ":Vouch " .. name:gsub("-", " ") .. "<CR>"
  vim.keymap.set({ "n", "x" }, "<Plug>(vouch-" .. name .. ")", command, { silent = true })
end

-- vim.lsp.enable would miss a buffer that has no file type.
vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufFilePost", "BufWritePost" }, {
  group = vim.api.nvim_create_augroup("vouch", {}),
  callback = function(event)
    require("vouch.client").attach(event.buf)
  end,
})
for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
  if vim.api.nvim_buf_is_loaded(buffer) and vim.api.nvim_buf_get_name(buffer) ~= "" then
    require("vouch.client").attach(buffer)
  end
end
