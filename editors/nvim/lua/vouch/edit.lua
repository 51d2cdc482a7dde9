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

--- Writes without autocommands: a formatter that runs on saving would change what was reviewed.
---@param buffer integer
local function write(buffer)
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd("silent noautocmd write ++p")
  end)
  require("vouch.client").saved(buffer)
end

---@param uris string[]
---@return vim.NIL
function M.save(uris)
  for _, uri in ipairs(uris) do
    write(load(uri))
  end
  return vim.NIL
end

---@param change table
---@return boolean
local function is_stale(change)
  local buffer = vim.uri_to_bufnr(change.uri or change.textDocument.uri)
  if change.kind then
    local would_overwrite = change.kind == "create" and vim.uv.fs_stat(vim.uri_to_fname(change.uri)) ~= nil
    return vim.bo[buffer].modified or would_overwrite
  end
  local version = change.textDocument.version
  return type(version) == "number" and (version ~= vim.lsp.util.buf_versions[buffer] or not vim.bo[buffer].modifiable)
end

---@param uri string
---@param edits lsp.TextEdit[]
---@param is_new boolean
local function edit(uri, edits, is_new)
  local buffer = load(uri)
  local was_saved = not vim.bo[buffer].modified
  local undolevels = vim.bo[buffer].undolevels
  -- In a new file, `u` would not remove the file but leave an empty buffer over it, which blocks :Vouch undo.
  if is_new then
    vim.bo[buffer].undolevels = -1
  end
  vim.lsp.util.apply_text_edits(edits, buffer, "utf-16")
  vim.bo[buffer].undolevels = undolevels
  if was_saved then
    write(buffer)
  end
end

--- Makes all the changes or none, and saves each file that had nothing unsaved.
---@param changes table[]
---@return boolean
function M.apply(changes)
  if vim.iter(changes):any(is_stale) then
    return false
  end
  local created = {} ---@type table<string, boolean>
  for _, change in ipairs(changes) do
    if change.kind == "delete" then
      vim.fn.delete(vim.uri_to_fname(change.uri))
      vim.api.nvim_buf_delete(vim.uri_to_bufnr(change.uri), { force = true })
    elseif change.kind == "create" then
      created[change.uri] = true
    else
      edit(change.textDocument.uri, change.edits, created[change.textDocument.uri] == true)
    end
  end
  return true
end

return M
