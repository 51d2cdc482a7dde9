-- Buffers that show text of the server's.
local M = {}

--- Returns the buffer with this name, made if need be.
---@param name string
---@return integer
function M.buffer(name)
  local buffer = vim.fn.bufadd("vouch://" .. name)
  vim.bo[buffer].buftype = "nofile"
  vim.bo[buffer].swapfile = false
  vim.bo[buffer].bufhidden = "wipe"
  vim.bo[buffer].modeline = false -- the model's text must set no option
  vim.fn.bufload(buffer)
  vim.bo[buffer].modifiable = false
  return buffer
end

---@param buffer integer
---@return boolean
function M.is_ours(buffer)
  return vim.startswith(vim.api.nvim_buf_get_name(buffer), "vouch://")
end

---@param buffer integer
---@param first integer
---@param last integer
---@param lines string[]
function M.write(buffer, first, last, lines)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, first, last, false, lines)
  vim.bo[buffer].modifiable = false
end

---@param text string
---@return string[]
function M.lines(text)
  return vim.split(text:gsub("\r?\n$", ""), "\r?\n")
end

---@param buffer integer
---@param keys table<string, string|function>
function M.map(buffer, keys)
  for key, action in pairs(keys) do
    vim.keymap.set("n", key, action, { buffer = buffer, nowait = true, silent = true })
  end
end

return M
