-- What the server says unasked. None of it moves the cursor while the user types.
local client = require("vouch.client")
local MessageType = vim.lsp.protocol.MessageType
local M = {}

---@class vouch.Change
---@field run vouch.Run?
---@field message string?
---@field type lsp.MessageType?
---@field review boolean?

--- Reports whether the user still waits for their last command: they have pressed no key since.
---@return boolean
local function is_awaited()
  return not client.typed and vim.fn.mode() == "n"
end

---@param uri string
---@return boolean
function M.show(uri)
  if is_awaited() then
    vim.cmd((vim.bo.buftype == "" and "drop " or "tab drop ") .. vim.fn.fnameescape(vim.uri_to_fname(uri)))
  else
    vim.bo[vim.uri_to_bufnr(uri)].buflisted = true
  end
  return true
end

--- What a message ends with, by the state of its run.
local hints = {
  proposed = ". :Vouch review",
  waiting = ". :Vouch review",
  answered = ". :Vouch log",
  paused = ". :Vouch resume",
}

---@param change vouch.Change
function M.changed(change)
  local run = change.run
  if run then
    require("vouch.progress").update(run)
    require("vouch.review").update(run)
    require("vouch.views").refresh()
  end
  if run and change.review then
    require("vouch.review").open(run.id, is_awaited)
  elseif change.message then
    local hint = ""
    if run and change.type ~= MessageType.Error then
      hint = hints[run.state] or ""
    end
    client.say("Vouch: " .. change.message .. hint, change.type)
    if run and #run.witnesses > 0 then
      require("vouch.views").witnesses(run)
    end
  end
end

return M
