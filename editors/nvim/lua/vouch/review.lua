-- A proposal in a tab of its own: the verdict above, and each file's old and new text side by side.
local client = require("vouch.client")
local scratch = require("vouch.scratch")
local M = {}

local namespace = vim.api.nvim_create_namespace("vouch.review")

---@class vouch.File
---@field path string
---@field old string
---@field new string
---@field note string
---@field hunks integer[][]

---@class vouch.Review
---@field run vouch.Run
---@field approval string
---@field summary string
---@field files vouch.File[]
---@field index integer
---@field tab integer
---@field windows integer[]

---@type table<string, vouch.Review>
local reviews = {}

local accepted_mark = { " ✓ accepted ", "DiagnosticOk" }
local rejected_mark = { " ✗ rejected ", "DiagnosticError" }

--- The cursor is on a hunk from this many lines above it.
local context_lines = 3

--- How long a key waits for the server to record a pick.
local pick_timeout_ms = 2000

--- A file without hunks, such as an empty or a binary one, is rejected as hunk 0.
---@param review vouch.Review
---@param hunk integer
---@return boolean
local function is_rejected(review, hunk)
  return vim.list_contains(review.run.rejected[review.files[review.index].path] or {}, hunk)
end

--- Returns the line where a hunk begins, or 1 if the file has no such hunk.
---@param file vouch.File
---@param hunk integer
---@return integer
local function first_line(file, hunk)
  return file.hunks[hunk] and file.hunks[hunk][1] or 1
end

--- Shows beside each hunk whether it is accepted.
---@param review vouch.Review
local function mark(review)
  if #review.files == 0 or not vim.api.nvim_win_is_valid(review.windows[2]) then
    return
  end
  local file = review.files[review.index]
  local buffer = vim.api.nvim_win_get_buf(review.windows[2])
  if vim.b[buffer].vouch_run ~= review.run.id then
    return -- the user has opened something else in that window
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for i = math.min(#file.hunks, 1), #file.hunks do
    local line = math.min(first_line(file, i), vim.api.nvim_buf_line_count(buffer))
    local text = is_rejected(review, i) and rejected_mark or accepted_mark
    local options = { virt_text = { text }, virt_text_pos = "right_align" }
    vim.api.nvim_buf_set_extmark(buffer, namespace, line - 1, 0, options)
  end
end

---@param review vouch.Review
---@param whole boolean
local function toggle(review, whole)
  local file = review.files[review.index]
  local line = vim.fn.line(".", review.windows[2])
  local nearest = math.min(#file.hunks, 1)
  for i, hunk in ipairs(file.hunks) do
    if hunk[1] - context_lines <= line then
      nearest = i
    end
  end
  local is_answered = false
  local function answered()
    is_answered = true
  end
  client.request("vouch/pick", {
    run = review.run.id,
    approval = review.approval,
    path = file.path,
    hunk = whole and 0 or nearest,
    accepted = is_rejected(review, nearest),
  }, answered, answered)
  -- The server announces the run's new picks before it answers. A key that was typed ahead must see them.
  vim.wait(pick_timeout_ms, function()
    return is_answered
  end, 5)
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
  vim.b[buffer].vouch_approval = review.approval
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
    local name = vim.fn.strtrans(file.path)
    local title = ("%s: %s (%d of %d) %s"):format(side, name, review.index, #review.files, file.note)
    vim.wo[review.windows[i]].winbar = title:gsub("%%", "%%%%")
    vim.api.nvim_win_call(review.windows[i], vim.cmd.diffthis)
    map(review, buffer, show)
  end
  vim.api.nvim_set_current_win(review.windows[2])
  vim.fn.cursor(first_line(file, 1), 1)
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
    close(id)
    local summary = scratch.buffer(id .. "/verdict")
    local lines = scratch.lines(review.summary)
    scratch.write(summary, 0, -1, lines)
    vim.cmd("tab sbuffer " .. summary)
    local top = vim.api.nvim_get_current_win()
    vim.wo[top][0].winbar = review.run.state == "waiting" and "A approve   R reject   m more   q close"
      or "A apply   R reject   x this hunk, or not   X this file   ]f next file   m more   q close"
    review.index = 1
    review.tab = vim.api.nvim_get_current_tabpage()
    reviews[id] = review
    map(review, summary, show)
    if #review.files > 0 then
      local old = vim.api.nvim_open_win(summary, true, { split = "below" })
      review.windows = { old, vim.api.nvim_open_win(summary, true, { split = "right" }) }
      vim.api.nvim_win_set_height(top, math.min(#lines + 1, math.floor(vim.o.lines / 3)))
      show(review, 0)
    end
  end)
end

--- Shows a run's picks in its review, or closes that if it has been answered or revised.
---@param run vouch.Run
function M.update(run)
  local review = reviews[run.id]
  if not review or run.updated < review.run.updated then
    return
  end
  if run.approval_id ~= review.approval then
    return close(run.id)
  end
  review.run = run
  mark(review)
end

return M
