-- :Vouch and its subcommands.
local client = require("vouch.client")
local views = require("vouch.views")
local place = require("vouch.place")
local scratch = require("vouch.scratch")
local MessageType = vim.lsp.protocol.MessageType
local M = {}

--- A log from here on has no blocks, and so is a cheap way to read one run.
local past_all_events = 2 ^ 30

---@param prompt string
---@param text string
---@param done fun(text: string)
local function with_text(prompt, text, done)
  if text ~= "" then
    return done(text)
  end
  vim.ui.input({ prompt = prompt }, function(typed)
    if typed and typed ~= "" then
      done(typed)
    end
  end)
end

---@alias vouch.Chooser fun(runs: vouch.Run[], done: fun(run: vouch.Run))

--- For commands that only show something.
---@type vouch.Chooser
local function latest(runs, done)
  table.sort(runs, function(a, b)
    return a.updated > b.updated
  end)
  done(runs[1])
end

---@type vouch.Chooser
local function ask_if_several(runs, done)
  if #runs == 1 then
    return done(runs[1])
  end
  vim.ui.select(runs, {
    prompt = "Which run?",
    format_item = function(run)
      return ("%s (%s, %s)"):format(run.title, run.state, run.id)
    end,
  }, function(run)
    if run then
      done(run)
    end
  end)
end

--- Calls done with a run that passes test. In a buffer of this plugin's, that is the run under the cursor or none.
---@param test fun(run: vouch.Run): any
---@param choose vouch.Chooser
---@param done fun(run: vouch.Run)
local function with_run(test, choose, done)
  local id = views.current()
  if id then
    return client.request("vouch/log", { run = id, from = past_all_events }, function(log)
      if test(log.run) then
        return done(log.run)
      end
      client.say("Vouch: that cannot be done with this run now", MessageType.Warning)
    end)
  end
  if scratch.is_ours(0) then
    return client.say("Vouch: there is no run under the cursor", MessageType.Warning)
  end
  client.runs(function(runs)
    local fitting = vim.tbl_filter(test, runs)
    if #fitting > 0 then
      return choose(fitting, done)
    end
    client.say("Vouch: there is no run to do that with", MessageType.Warning)
  end)
end

---@return boolean
local function any_run()
  return true
end

---@param offer vouch.Offer
---@param text string
---@param reviewed string? the approval that the review shows, if the command was given in one
local function take(offer, text, reviewed)
  local argument = vim.deepcopy(offer.argument)
  -- The server then refuses if something else waits by now.
  if reviewed and reviewed ~= "" then
    argument.approval = reviewed
  end
  if offer.name ~= "reply" then
    return client.execute(offer.command, argument)
  end
  with_text("Reply: ", text, function(reply)
    argument.text = reply
    client.execute(offer.command, argument)
  end)
end

---@param at vouch.Place
---@param request table
local function start(at, request)
  client.execute("vouch.start", vim.tbl_extend("force", at, request))
end

---@type table<string, fun(text: string, lines: vouch.Lines)>
local subcommands = {}

local offers = "review apply force reject approve always deny reply pause resume cancel restart undo skip remove adapt"
for name in offers:gmatch("%a+") do
  ---@param run vouch.Run
  ---@return vouch.Offer?
  local function offer_of(run)
    return vim.iter(run.offers):find(function(offer)
      return offer.name == name
    end)
  end
  subcommands[name] = function(text)
    local reviewed = vim.b.vouch_approval
    with_run(offer_of, ask_if_several, function(run)
      take(assert(offer_of(run)), text, reviewed)
    end)
  end
end

for action, verb in pairs({ test = "Write tests for", refactor = "Refactor", explain = "Explain" }) do
  subcommands[action] = function(text, lines)
    place.of_code(verb, lines, function(at)
      start(at, { action = action, text = text })
    end)
  end
end

for _, action in ipairs({ "do", "plan" }) do
  subcommands[action] = function(text, lines)
    place.of_instruction(lines, function(at)
      with_text("What should be done? ", text, function(instruction)
        start(at, { action = action, text = instruction })
      end)
    end)
  end
end

--- Calls done with the server's code actions on some lines of the current buffer.
---@param lines vouch.Lines
---@param done fun(actions: table[])
local function with_code_actions(lines, done)
  if not place.current(lines) then
    return client.say("Vouch: this buffer is not a file", MessageType.Warning)
  end
  local first = lines.line
  local last = lines.end_line or lines.line
  local range = { start = { line = first - 1, character = 0 }, ["end"] = { line = last - 1, character = 1 } }
  local params = { textDocument = { uri = vim.uri_from_bufnr(0) }, range = range, context = {} }
  client.request("textDocument/codeAction", params, done)
end

--- Accepts a witness's kind of difference, and asks for the reason if there is none.
---@param argument table that of the code action
---@param reason string
function M.accept(argument, reason)
  with_text(("Why is the difference in %s deliberate? "):format(argument.scope), reason, function(text)
    client.execute("vouch.accept", vim.tbl_extend("force", argument, { text = text }))
  end)
end

function subcommands.accept(text, lines)
  with_code_actions(lines, function(actions)
    local found = vim.tbl_filter(function(action)
      return action.command.command == "vouch.accept"
    end, actions)
    local function accept(action)
      if action then
        M.accept(action.command.arguments[1], text)
      end
    end
    if #found == 0 then
      return client.say("Vouch: there is no witness on this line", MessageType.Warning)
    elseif #found == 1 then
      return accept(found[1])
    end
    vim.ui.select(found, {
      prompt = "Which difference?",
      format_item = function(action)
        return action.command.arguments[1].scope
      end,
    }, accept)
  end)
end

-- These two depend on what the server knows of the place, so they are taken from its code actions.
local why_none = { fix = "nothing is reported on this line", compare = "no original of this file is known" }
for name, reason in pairs(why_none) do
  subcommands[name] = function(_, lines)
    with_code_actions(lines, function(actions)
      local found = vim.iter(actions):find(function(action)
        return action.command.arguments[1].action == name
      end)
      if found then
        return client.execute(found.command.command, found.command.arguments[1])
      end
      client.say("Vouch: " .. reason, MessageType.Warning)
    end)
  end
end

function subcommands.translate(text, lines)
  local to, path = text:match("^(%S*)%s*(.*)")
  ---@param at vouch.Place
  local function translate(at)
    start(at, { action = "translate", to = to ~= "" and to or "go" })
  end
  if path ~= "" then
    return translate(place.named(path))
  end
  place.of_code("Translate", lines, translate)
end

subcommands.runs = views.runs

function subcommands.log()
  with_run(any_run, latest, function(run)
    views.log(run.id)
  end)
end

function subcommands.witnesses()
  with_run(function(run)
    return #run.witnesses > 0
  end, latest, function(run)
    views.witnesses(run)
    vim.cmd.copen()
  end)
end

--- With no subcommand: all that can be done with the run under the cursor, or else the code actions.
local function menu()
  if not scratch.is_ours(0) then
    return vim.lsp.buf.code_action({
      filter = function(action)
        return vim.startswith(action.title, "Vouch: ")
      end,
    })
  end
  local reviewed = vim.b.vouch_approval
  with_run(any_run, ask_if_several, function(run)
    vim.ui.select(run.offers, {
      prompt = run.title,
      format_item = function(offer)
        return offer.title
      end,
    }, function(offer)
      if offer then
        take(offer, "", reviewed)
      end
    end)
  end)
end

---@param command {args: string, range: integer, line1: integer, line2: integer}
function M.run(command)
  local name, text = command.args:match("^(%S*)%s*(.-)%s*$")
  if name == "" then
    menu()
  elseif subcommands[name] then
    subcommands[name](text, { line = command.line1, end_line = command.range > 0 and command.line2 or nil })
  else
    client.say("Vouch: there is no subcommand " .. name .. ". See :help vouch", MessageType.Warning)
  end
end

---@param lead string
---@param line string
---@return string[]
function M.complete(lead, line)
  local words = vim.split(line:match("Vouch%s+(.*)") or "", "%s+")
  if words[1] == "translate" and #words == 3 then
    return vim.fn.getcompletion(lead, "file")
  end
  local names = {}
  if #words == 1 then
    names = vim.tbl_keys(subcommands)
  elseif words[1] == "translate" and #words == 2 then
    names = { "go", "java" }
  end
  table.sort(names)
  return vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, names)
end

return M
