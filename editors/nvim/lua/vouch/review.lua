-- A proposal in a tab of its own: the verdict above, and each file's old and new text side by side.
local client, scratch = require("vouch.client"), require("vouch.scratch")
local M = {}

local namespace = vim.api.nvim_create_namespace("vouch.review")

---@class vouch.File
---@field path string
---@field old string
---@field new string
---@field note string
---@field hunks integer[][]
---@field rejected table<integer, boolean>

---@class vouch.Review
---@field run vouch.Run
---@field summary string
---@field files vouch.File[]
---@field index integer
---@field tab integer
---@field windows integer[]

---@type table<string, vouch.Review>
local reviews = {}

--- A file without hunks, such as an empty or a binary one, counts as one.
---@param file vouch.File
---@return integer
local function parts(file)
  return math.max(#file.hunks, 1)
end

---@param review vouch.Review
local function mark(review)
  local file, buffer = review.files[review.index], vim.api.nvim_win_get_buf(review.windows[2])
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for i = 1, parts(file) do
    local line = math.min((file.hunks[i] or { 1 })[1], vim.api.nvim_buf_line_count(buffer))
    local text = file.rejected[i] and { " ✗ rejected ", "DiagnosticError" } or { " ✓ accepted ", "DiagnosticOk" }
    vim.api.nvim_buf_set_extmark(buffer, namespace, line - 1, 0, { virt_text = { text }, virt_text_pos = "right_align" })
  end
end

---@param review vouch.Review
---@param whole boolean
local function toggle(review, whole)
  local file, line, nearest = review.files[review.index], vim.fn.line(".", review.windows[2]), 1
  for i, hunk in ipairs(file.hunks) do
    nearest = hunk[1] - 3 <= line and i or nearest
  end
  local rejected = not file.rejected[nearest]
  for i = whole and 1 or nearest, whole and parts(file) or nearest do
    file.rejected[i] = rejected or nil
  end
  mark(review)
end

---@param review vouch.Review
---@param buffer integer
---@param show fun(review: vouch.Review, step: integer)
local function map(review, buffer, show)
  ---@param f function
  ---@param argument any
  ---@return function
  local function with(f, argument)
    return function()
      return #review.files > 0 and f(review, argument)
    end
  end
  vim.b[buffer].vouch_run = review.run.id
  scratch.map(buffer, {
    x = with(toggle, false),
    X = with(toggle, true),
    ["]f"] = with(show, 1),
    ["[f"] = with(show, -1),
    A = "<Cmd>Vouch " .. (review.run.state == "waiting" and "approve" or "apply") .. "<CR>",
    R = "<Cmd>Vouch reject<CR>",
    m = "<Cmd>Vouch<CR>",
    q = "<Cmd>tabclose<CR>",
  })
end

---@param review vouch.Review
---@param step integer
local function show(review, step)
  review.index = (review.index + step - 1) % #review.files + 1
  local file = review.files[review.index]
  vim.cmd("diffoff!")
  for i, side in ipairs({ "old", "new" }) do
    local buffer = scratch.buffer(("%s/%s/%s"):format(review.run.id, side, file.path))
    scratch.write(buffer, 0, -1, scratch.lines(file[side]))
    vim.api.nvim_win_set_buf(review.windows[i], buffer)
    -- Not the file type, which would start other servers on it.
    vim.bo[buffer].syntax = vim.filetype.match({ filename = file.path }) or ""
    local title = ("%s: %s (%d of %d) %s"):format(side, vim.fn.strtrans(file.path), review.index, #review.files, file.note)
    vim.wo[review.windows[i]].winbar = title:gsub("%%", "%%%%")
    vim.api.nvim_win_call(review.windows[i], vim.cmd.diffthis)
    map(review, buffer, show)
  end
  vim.api.nvim_set_current_win(review.windows[2])
  vim.fn.cursor((file.hunks[1] or { 1 })[1], 1)
  mark(review)
end

---@param id string
local function close(id)
  local review = reviews[id]
  if review and vim.api.nvim_tabpage_is_valid(review.tab) and #vim.api.nvim_list_tabpages() > 1 then
    local before = vim.api.nvim_tabpage_get_number(review.tab) - 1
    local was_current = vim.api.nvim_get_current_tabpage() == review.tab
    vim.cmd.tabclose(before + 1)
    if was_current then
      vim.cmd.tabnext(math.max(before, 1))
    end
  end
  reviews[id] = nil
end

--- Opens the review, if by the time that it comes the user still waits for it.
---@param id string
---@param is_awaited fun(): boolean
function M.open(id, is_awaited)
  client.request("vouch/review", { run = id }, function(review)
    if not is_awaited() then
      return client.say("Vouch: not opened, since you went on typing. :Vouch review")
    end
    local before = reviews[id]
    close(id)
    local summary, lines = scratch.buffer(id .. "/verdict"), scratch.lines(review.summary)
    scratch.write(summary, 0, -1, lines)
    vim.cmd("tab sbuffer " .. summary)
    local top = vim.api.nvim_get_current_win()
    vim.wo[top][0].winbar = review.run.state == "waiting" and "A approve   R reject   m more   q close"
      or "A apply   R reject   x this hunk, or not   X this file   ]f next file   m more   q close"
    review.index, review.tab, reviews[id] = 1, vim.api.nvim_get_current_tabpage(), review
    map(review, summary, show)
    for i, file in ipairs(review.files) do
      local known = before and before.files[i]
      file.rejected = known and known.path == file.path and known.new == file.new and known.rejected or {}
    end
    if #review.files > 0 then
      local old = vim.api.nvim_open_win(summary, true, { split = "below" })
      review.windows = { old, vim.api.nvim_open_win(summary, true, { split = "right" }) }
      vim.api.nvim_win_set_height(top, math.min(#lines + 1, math.floor(vim.o.lines / 3)))
      show(review, 0)
    end
  end)
end

--- Closes the review of a run that no longer waits.
---@param run vouch.Run
function M.update(run)
  local review = reviews[run.id]
  if review and run.state ~= review.run.state and run.updated >= review.run.updated then
    close(run.id)
  end
end

--- Limits a command to apply to what the user has not rejected. Returns false if that is nothing.
---@param argument {run: string, picks: vouch.Pick[]?}
---@return boolean
function M.add_picks(argument)
  local picks, all = {}, 0
  for _, file in ipairs(reviews[argument.run] and reviews[argument.run].files or {}) do
    for i = 1, parts(file) do
      all = all + 1
      if not file.rejected[i] then
        table.insert(picks, { path = file.path, hunk = #file.hunks > 0 and i or nil })
      end
    end
  end
  if #picks == 0 and all > 0 then
    client.say("Vouch: every hunk is rejected, so nothing is applied", 2)
    return false
  end
  argument.picks = #picks < all and picks or nil
  return true
end

return M
