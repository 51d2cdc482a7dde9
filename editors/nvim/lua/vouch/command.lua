-- :Vouch and its subcommands.
local client, views = require("vouch.client"), require("vouch.views")
local M = {}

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

--- Calls done with the run under the cursor, or else the latest that passes test.
---@param test fun(run: vouch.Run): any
---@param done fun(run: vouch.Run)
local function with_run(test, done)
  local id = views.current()
  ---@param runs vouch.Run[]
  local function choose(runs)
    local run = vim.iter(runs):find(test)
    if run then
      return done(run)
    end
    client.say(id and "Vouch: that cannot be done with this run now" or "Vouch: there is no run to do that with", 2)
  end
  if id then
    return client.request("vouch/log", { run = id, from = 2 ^ 30 }, function(log)
      choose({ log.run })
    end)
  end
  client.runs(choose)
end

---@param offer vouch.Offer
---@param text string
local function take(offer, text)
  if offer.name ~= "reply" then
    return client.execute(offer.command, offer.argument)
  end
  with_text("Reply: ", text, function(reply)
    client.execute(offer.command, vim.tbl_extend("force", offer.argument, { text = reply }))
  end)
end

---@type table<string, fun(text: string, at: table)>
local subcommands = {}

for name in ("review apply force reject approve always deny reply pause resume cancel restart undo skip"):gmatch("%a+") do
  ---@param run vouch.Run
  ---@return vouch.Offer?
  local function offer_of(run)
    return vim.iter(run.offers):find(function(offer)
      return offer.name == name
    end)
  end
  subcommands[name] = function(text)
    with_run(offer_of, function(run)
      take(assert(offer_of(run)), text)
    end)
  end
end

for _, action in ipairs({ "test", "refactor", "explain" }) do
  subcommands[action] = function(text, at)
    client.execute("vouch.start", vim.tbl_extend("force", at, { action = action, text = text }))
  end
end

for _, action in ipairs({ "do", "plan" }) do
  subcommands[action] = function(text, at)
    with_text("What should be done? ", text, function(instruction)
      client.execute("vouch.start", vim.tbl_extend("force", at, { action = action, text = instruction }))
    end)
  end
end

-- These two depend on what the server knows of the place, so they are taken from its code actions.
for name, lacking in pairs({ fix = "nothing is reported on this line", compare = "no original of this file is known" }) do
  subcommands[name] = function(_, at)
    local first, last = at.line or 1, at.end_line or at.line or 1
    local range = { start = { line = first - 1, character = 0 }, ["end"] = { line = last - 1, character = 1 } }
    local params = { textDocument = { uri = vim.uri_from_bufnr(0) }, range = range, context = {} }
    client.request("textDocument/codeAction", params, function(actions)
      local found = vim.iter(actions):find(function(action)
        return action.command.arguments[1].action == name
      end)
      if found then
        return client.execute(found.command.command, found.command.arguments[1])
      end
      client.say("Vouch: " .. lacking, 2)
    end)
  end
end

function subcommands.translate(text, at)
  local to, folder = text:match("^(%S*)%s*(.*)")
  local where = folder ~= "" and { path = vim.fs.normalize(vim.fs.abspath(folder)) } or at
  client.execute("vouch.start", vim.tbl_extend("force", where, { action = "translate", to = to ~= "" and to or "go" }))
end

subcommands.runs = views.runs

function subcommands.log()
  with_run(function()
    return true
  end, function(run)
    views.log(run.id)
  end)
end

function subcommands.witnesses()
  with_run(function(run)
    return #run.witnesses > 0
  end, function(run)
    views.witnesses(run)
    vim.cmd.copen()
  end)
end

--- With no subcommand: all that can be done with the run under the cursor, or else the code actions.
local function menu()
  if not views.current() then
    return vim.lsp.buf.code_action({
      filter = function(action)
        return vim.startswith(action.title, "Vouch: ")
      end,
    })
  end
  with_run(function()
    return true
  end, function(run)
    vim.ui.select(run.offers, {
      prompt = run.title,
      format_item = function(offer)
        return offer.title
      end,
    }, function(offer)
      if offer then
        take(offer, "")
      end
    end)
  end)
end

---@param command {args: string, range: integer, line1: integer, line2: integer}
function M.run(command)
  local name, text = command.args:match("^(%S*)%s*(.-)%s*$")
  local path = vim.api.nvim_buf_get_name(0)
  local at = { path = path, line = command.line1, end_line = command.range > 0 and command.line2 or nil }
  if vim.bo.buftype ~= "" or path == "" then
    at = { path = vim.fn.getcwd() }
  end
  if name == "" then
    menu()
  elseif subcommands[name] then
    subcommands[name](text, at)
  else
    client.say("Vouch: there is no subcommand " .. name .. ". See :help vouch", 2)
  end
end

---@param lead string
---@param line string
---@return string[]
function M.complete(lead, line)
  local words = vim.split(line:match("Vouch%s+(.*)") or "", "%s+")
  if words[1] == "translate" and #words == 3 then
    return vim.fn.getcompletion(lead, "dir")
  end
  local names = #words == 1 and vim.tbl_keys(subcommands) or words[1] == "translate" and #words == 2 and { "go", "java" } or {}
  table.sort(names)
  return vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, names)
end

return M
