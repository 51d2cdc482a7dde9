-- Where an action starts. Nothing here takes a folder for the code that the user is looking at.
local client = require("vouch.client")
local MessageType = vim.lsp.protocol.MessageType
local M = {}

---@class vouch.Lines
---@field line integer
---@field end_line integer?

---@class vouch.Place
---@field path string
---@field line integer?
---@field end_line integer?

--- Returns the lines of the current buffer, if that is a file and not, say, a terminal or a folder's listing.
---@param lines vouch.Lines
---@return vouch.Place?
function M.current(lines)
  local path = vim.api.nvim_buf_get_name(0)
  if vim.bo.buftype == "" and vim.startswith(path, "/") and vim.fn.isdirectory(path) == 0 then
    return { path = path, line = lines.line, end_line = lines.end_line }
  end
end

---@param typed string
---@return vouch.Place
function M.named(typed)
  return { path = vim.fs.normalize(vim.fs.abspath(typed)) }
end

---@param prompt string
---@param done fun(typed: string)
local function ask_for_path(prompt, done)
  vim.ui.input({ prompt = prompt, completion = "file" }, function(typed)
    vim.cmd.redraw() -- or a message would follow the prompt on its line
    if typed and vim.trim(typed) ~= "" then
      done(vim.trim(typed))
    end
  end)
end

---@return boolean
local function is_unnamed_text()
  return vim.bo.buftype == "" and vim.api.nvim_buf_get_name(0) == "" and vim.fn.wordcount().words > 0
end

--- A run needs a file, whose name gives the language and whose folder takes the result.
---@param lines vouch.Lines
---@param done fun(at: vouch.Place)
local function save_and_use(lines, done)
  local buffer = vim.api.nvim_get_current_buf()
  ask_for_path("Vouch needs a file. Save this buffer as: ", function(typed)
    local path = M.named(typed).path
    local ok, failure = pcall(vim.api.nvim_buf_call, buffer, function()
      vim.cmd.saveas({ args = { path }, magic = { file = false, bar = false }, mods = { silent = true } })
    end)
    if not ok then
      local reason = tostring(failure):match("E%d+: [^\n]*") or tostring(failure)
      return client.say("Vouch: not saved: " .. reason, MessageType.Error)
    end
    done({ path = path, line = lines.line, end_line = lines.end_line })
  end)
end

--- Calls done with the code that an action such as Translate is for. If that is not evident, it asks.
---@param verb string
---@param lines vouch.Lines
---@param done fun(at: vouch.Place)
function M.of_code(verb, lines, done)
  local at = M.current(lines)
  if at then
    done(at)
  elseif is_unnamed_text() then
    save_and_use(lines, done)
  else
    ask_for_path(verb .. " which file or folder? ", function(typed)
      done(M.named(typed))
    end)
  end
end

--- Calls done with where an instruction is given. That says itself what it is about, so the working folder will do.
---@param lines vouch.Lines
---@param done fun(at: vouch.Place)
function M.of_instruction(lines, done)
  if lines.end_line and is_unnamed_text() then
    save_and_use(lines, done)
  else
    done(M.current(lines) or { path = vim.fn.getcwd() })
  end
end

return M
