-- Shows in a corner a line for each run at work, and for what ends while the user types.
-- Neovim shows no progress by itself.
local M = {}

---@type table<string, vouch.Run>
local working = {}
---@type table<string, integer>
local latest = {}
---@type string[]
local held = {}
---@type integer?
local window

--- Returns the lines, for a status line of the user's own.
---@return string[]
function M.lines()
  local lines = vim.list_slice(held)
  for _, run in vim.spairs(working) do
    table.insert(lines, ("Vouch: %s: %s"):format(run.title, run.status))
  end
  return lines
end

local function draw()
  if window and vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_win_close(window, true)
  end
  local lines = M.lines()
  if #lines == 0 or vim.g.vouch_progress == false then
    return
  end
  local width = 1
  for _, line in ipairs(lines) do
    width = math.max(width, vim.fn.strdisplaywidth(line))
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  window = vim.api.nvim_open_win(buffer, false, {
    relative = "editor",
    anchor = "SE",
    row = vim.o.lines - vim.o.cmdheight - 1,
    col = vim.o.columns,
    width = math.min(width, math.floor(vim.o.columns / 2)),
    height = #lines,
    focusable = false,
    noautocmd = true,
    style = "minimal",
    border = "none",
  })
  vim.wo[window].wrap = false
  vim.wo[window].winhighlight = "NormalFloat:Comment"
end

--- Shows a message until insert mode ends, whose own line would hide it, and then calls done.
---@param text string
---@param done function
function M.hold(text, done)
  table.insert(held, text)
  pcall(draw)
  vim.api.nvim_create_autocmd("ModeChanged", {
    pattern = "*:n",
    once = true,
    callback = vim.schedule_wrap(function()
      held = {}
      pcall(draw)
      done()
    end),
  })
end

---@param run vouch.Run
function M.update(run)
  local is_newer = run.updated > (latest[run.id] or 0)
  -- Of two changes in one millisecond, the one that ends the run counts.
  local may_end_it = run.updated == latest[run.id] and working[run.id] ~= nil
  if is_newer or may_end_it then
    latest[run.id] = run.updated
    working[run.id] = run.state == "running" and run or nil
    -- No window can be opened or closed from the command-line window, and the next update tries again.
    pcall(draw)
  end
end

return M
