-- Takes a whole proposal as one edit. Neovim's own handler skips what is stale and reports success.
local M = {}

---@param uri string
---@return integer
local function load(uri)
  local buffer = vim.uri_to_bufnr(uri)
  vim.fn.bufload(buffer)
  vim.bo[buffer].buflisted = true
  require("vouch.client").attach(buffer)
  return buffer
end

---@param uris string[]
---@return vim.NIL
function M.open(uris)
  vim.tbl_map(load, uris)
  return vim.NIL
end

---@param change table
---@return boolean
local function is_stale(change)
  local buffer = vim.uri_to_bufnr(change.uri or change.textDocument.uri)
  if change.kind then
    return vim.bo[buffer].modified or change.kind == "create" and vim.uv.fs_stat(vim.uri_to_fname(change.uri)) ~= nil
  end
  local version = change.textDocument.version
  return type(version) == "number" and (version ~= vim.lsp.util.buf_versions[buffer] or not vim.bo[buffer].modifiable)
end

--- Makes all the changes or none, and saves each file that had nothing unsaved.
---@param changes table[]
---@return boolean
function M.apply(changes)
  if vim.iter(changes):any(is_stale) then
    return false
  end
  for _, change in ipairs(changes) do
    if change.kind == "delete" then
      vim.fn.delete(vim.uri_to_fname(change.uri))
      vim.api.nvim_buf_delete(vim.uri_to_bufnr(change.uri), { force = true })
    elseif not change.kind then
      local buffer = load(change.textDocument.uri)
      local was_saved = not vim.bo[buffer].modified
      vim.lsp.util.apply_text_edits(change.edits, buffer, "utf-16")
      if was_saved then
        -- A formatter that runs on saving would change what was reviewed.
        vim.api.nvim_buf_call(buffer, function()
          vim.cmd("silent noautocmd write ++p")
        end)
      end
    end
  end
  return true
end

return M
