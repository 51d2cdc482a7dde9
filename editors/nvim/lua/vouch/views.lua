-- The list of runs, a run's log, and its witnesses.
local client = require("vouch.client")
local scratch = require("vouch.scratch")
local M = {}

local namespace = vim.api.nvim_create_namespace("vouch.log")
--- The highlight group of each kind of block.
local groups = {
  prompt = "Comment",
  thinking = "Comment",
  answer = "Title",
  tool = "Function",
  diff = "Type",
  verdict = "Statement",
}
local diff_groups = { ["+"] = "Added", ["-"] = "Removed" }

--- What redraws each view that is open, and reports whether a run in it is at work.
---@type table<integer, fun(done: fun(working: boolean))>
local views = {}
---@type table<integer, boolean>
local awaited = {}
--- The run on each line of a view.
---@type table<integer, table<integer, string>>
local runs_at = {}

--- The least time between two redraws of a view.
local redraw_interval_ms = 300

--- Redraws a view now, or after the redraw that is under way. While a run in it is at work, it goes on redrawing.
---@param buffer integer
local function redraw(buffer)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    views[buffer] = nil
    runs_at[buffer] = nil
    awaited[buffer] = nil
    return
  end
  if awaited[buffer] then
    vim.b[buffer].vouch_behind = true
    return
  end
  awaited[buffer] = true
  views[buffer](function(working)
    vim.defer_fn(function()
      awaited[buffer] = nil
      local is_behind = vim.api.nvim_buf_is_valid(buffer) and vim.b[buffer].vouch_behind
      if working or is_behind then
        redraw(buffer)
      end
    end, redraw_interval_ms)
  end)
  vim.b[buffer].vouch_behind = false
end

function M.refresh()
  vim.tbl_map(redraw, vim.tbl_keys(views))
end

-- An applied run's state is what its files say, and each of these may follow a change to them.
vim.api.nvim_create_autocmd({
  "BufUnload",
  "BufWritePost",
  "CmdlineLeave",
  "FileChangedShellPost",
  "FocusGained",
  "TermLeave",
  "TextChanged",
}, {
  group = vim.api.nvim_create_augroup("vouch.views", {}),
  callback = function(event)
    if event.event ~= "TextChanged" or not scratch.is_ours(event.buf) then
      -- By then the command has run, and the server has been told of a write.
      vim.schedule(M.refresh)
    end
  end,
})

--- Returns the run that the cursor is on, in one of this plugin's buffers.
---@return string?
function M.current()
  local lines = runs_at[vim.api.nvim_get_current_buf()]
  return lines and lines[vim.fn.line(".")] or vim.b.vouch_run
end

---@param name string
---@param hint string
---@param draw fun(buffer: integer, done: fun(working: boolean))
---@return integer
local function open(name, hint, draw)
  local buffer = scratch.buffer(name)
  if vim.fn.win_gotoid(vim.fn.bufwinid(buffer)) == 0 then
    vim.api.nvim_open_win(buffer, true, { split = "below", win = -1, height = math.floor(vim.o.lines / 3) })
    vim.wo[0][0].winbar = hint
  end
  scratch.map(buffer, {
    q = "<Cmd>close<CR>",
    ["<CR>"] = "<Cmd>Vouch log<CR>",
    r = "<Cmd>Vouch review<CR>",
    m = "<Cmd>Vouch<CR>",
  })
  views[buffer] = views[buffer] or function(done)
    draw(buffer, done)
  end
  redraw(buffer)
  return buffer
end

--- Adds a run's line, and its graph, to lines.
---@param run vouch.Run
---@param lines string[]
---@param ids table<integer, string>
local function describe(run, lines, ids)
  local run_format = "%s  %-13s %-10s %4.0fs %7d tokens  %s"
  local task_format = "          %-24s %4.0fs  %s: %s%s"
  table.insert(lines, run_format:format(run.id, run.state, run.verdict, run.seconds, run.tokens, run.title))
  ids[#lines] = run.id
  for _, task in ipairs(run.tasks) do
    local after = #task.needs > 0 and " (after " .. table.concat(task.needs, ", ") .. ")" or ""
    table.insert(lines, task_format:format(task.state, task.seconds, task.id, task.title, after))
    ids[#lines] = task.run ~= "" and task.run or run.id
  end
end

--- Replaces the list, and keeps each cursor on its run, so that a new run does not take a command meant for another.
---@param buffer integer
---@param lines string[]
---@param ids table<integer, string>
local function replace_list(buffer, lines, ids)
  local under_cursor = {} ---@type table<integer, string?>
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    under_cursor[window] = (runs_at[buffer] or {})[vim.fn.line(".", window)]
  end
  runs_at[buffer] = ids
  scratch.write(buffer, 0, -1, #lines > 0 and lines or { "There is no run here yet. :Vouch starts one." })
  for window, id in pairs(under_cursor) do
    local line = vim.fn.index(ids, id) + 1
    if line > 0 and ids[vim.fn.line(".", window)] ~= id then
      vim.api.nvim_win_set_cursor(window, { line, 0 })
    end
  end
end

function M.runs()
  open("runs", "Runs    <CR> log   r review   m more   q close", function(buffer, done)
    client.runs(function(runs)
      local lines = {}
      local ids = {}
      local working = false
      for _, run in ipairs(runs) do
        describe(run, lines, ids)
        working = working or run.state == "running"
      end
      if vim.api.nvim_buf_is_loaded(buffer) then
        replace_list(buffer, lines, ids)
      end
      done(working)
    end)
  end)
end

---@class vouch.Block
---@field kind string
---@field title string
---@field text string

--- Returns the highlight group of the line numbered index in a block, if it has one.
---@param block vouch.Block
---@param index integer
---@param line string
---@return string?
local function highlight_of(block, index, line)
  local diff_group = block.kind == "diff" and diff_groups[line:match("^  │ (.)")]
  if diff_group then
    return diff_group
  end
  if index == 1 or block.kind == "prompt" or block.kind == "thinking" then
    return groups[block.kind]
  end
  return nil
end

---@param buffer integer
---@param block vouch.Block
local function append(buffer, block)
  local lines = {}
  if block.kind ~= "output" then
    table.insert(lines, block.title)
  end
  if block.text ~= "" and block.kind ~= "tool" then
    for _, line in ipairs(scratch.lines(block.text)) do
      table.insert(lines, "  │ " .. line)
    end
  end
  local at = vim.api.nvim_buf_line_count(buffer)
  scratch.write(buffer, at, at, lines)
  for i, line in ipairs(lines) do
    local group = highlight_of(block, i, line)
    if group then
      vim.api.nvim_buf_set_extmark(buffer, namespace, at + i - 1, 0, { end_col = #line, hl_group = group })
    end
  end
end

---@param id string
function M.log(id)
  local from = 0 -- the next event to ask for
  local head = 1 -- how many lines above the blocks describe the run
  local opened = open("log/" .. id, "Log    <CR> a task's log   r review   m more   q close", function(buffer, done)
    client.request("vouch/log", { run = id, from = from }, function(log)
      if vim.api.nvim_buf_is_loaded(buffer) then
        local window = vim.fn.bufwinid(buffer)
        local lines = {}
        local follows = window ~= -1 and vim.fn.line(".", window) == vim.api.nvim_buf_line_count(buffer)
        runs_at[buffer] = {}
        describe(log.run, lines, runs_at[buffer])
        scratch.write(buffer, 0, head, lines)
        from = log.next
        head = #lines
        for _, block in ipairs(log.blocks) do
          append(buffer, block)
        end
        if follows and #log.run.tasks == 0 then
          vim.api.nvim_win_set_cursor(window, { vim.api.nvim_buf_line_count(buffer), 0 })
        end
      end
      done(log.run.state == "running")
    end)
  end)
  vim.b[opened].vouch_run = id
end

--- Puts a run's witnesses in a quickfix list, and does not open that.
---@param run vouch.Run
function M.witnesses(run)
  local title = "Vouch: witnesses of " .. run.id
  local items = {}
  for _, w in ipairs(run.witnesses) do
    table.insert(items, { filename = w.path, lnum = w.line, text = w.text, type = w.edge and "W" or "E" })
  end
  local is_current_list = vim.fn.getqflist({ title = 0 }).title == title
  vim.fn.setqflist({}, is_current_list and "r" or " ", { title = title, items = items })
end

return M
