-- The connection to the server. docs/protocol.md has its messages.
local MessageType = vim.lsp.protocol.MessageType
local M = {}

---@class vouch.Offer
---@field name string
---@field title string
---@field command string
---@field argument {run: string, approval: string?, text: string?}

---@class vouch.Task
---@field id string
---@field title string
---@field needs string[]
---@field state string
---@field run string
---@field seconds number

---@class vouch.Run
---@field id string
---@field title string
---@field state string
---@field status string
---@field path string
---@field project string
---@field began integer
---@field updated integer
---@field seconds number
---@field tokens integer
---@field verdict string
---@field witnesses {path: string, line: integer, text: string, edge: boolean}[]
---@field tasks vouch.Task[]
---@field approval {kind: string, subject: string, reason: string}?
---@field approval_id string
---@field rejected table<string, integer[]>
---@field offers vouch.Offer[]

--- Whether the user has pressed a key since they last gave the server a command.
M.typed = true

--- How long a request waits for the server to start.
local start_timeout_ms = 5000

--- Returns the server's client, started if need be.
---@return vim.lsp.Client?
local function start()
  local config = vim.lsp.config.vouch
  if not config or vim.fn.executable(config.cmd[1]) == 0 then
    return nil
  end
  local id = vim.lsp.start(config, {
    attach = false,
    -- One server must see every buffer, whatever project each is in.
    reuse_client = function(client)
      return client.name == "vouch" and not client:is_stopped()
    end,
  })
  return id and vim.lsp.get_client_by_id(id) or nil
end

---@param client vim.lsp.Client
---@return boolean
local function wait_until_initialized(client)
  local function is_initialized()
    return client.initialized == true
  end
  return (vim.wait(start_timeout_ms, is_initialized, 5))
end

---@param buffer integer
function M.attach(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  local is_file = vim.bo[buffer].buftype == "" and vim.startswith(name, "/")
  local client = is_file and start()
  if client then
    vim.lsp.buf_attach_client(buffer, client.id)
  end
end

--- Shows one line, which is cut so that Neovim does not wait for a key after it.
---@param text string
---@param kind lsp.MessageType?
function M.say(text, kind)
  if vim.fn.mode():match("^[iRt]") then
    return require("vouch.progress").hold(text, function()
      M.say(text, kind)
    end)
  end
  local room = math.max(vim.v.echospace, 20) - 1
  if vim.fn.strdisplaywidth(text) > room then
    text = vim.fn.strcharpart(text, 0, room - 14) .. "… :Vouch log"
  end
  local is_problem = kind == MessageType.Error or kind == MessageType.Warning
  vim.notify(text, is_problem and vim.log.levels.WARN or vim.log.levels.INFO)
end

---@param method string
---@param params table
---@param done fun(result: any)?
---@param failed fun()? called once the error has been shown
function M.request(method, params, done, failed)
  local client = start()
  if not client or not wait_until_initialized(client) then
    return M.say("Vouch: the server does not start. See :checkhealth vouch", MessageType.Error)
  end
  ---@diagnostic disable-next-line: param-type-mismatch
  client:request(method, params, function(err, result)
    if err then
      M.say("Vouch: " .. err.message, MessageType.Error)
      if failed then
        failed()
      end
    elseif done then
      done(result)
    end
  end)
end

--- Tells the server of a write that triggered no autocommand.
---@param buffer integer
function M.saved(buffer)
  for _, client in ipairs(vim.lsp.get_clients({ name = "vouch", bufnr = buffer })) do
    client:notify("textDocument/didSave", { textDocument = { uri = vim.uri_from_bufnr(buffer) } })
  end
end

---@param command string
---@param argument table
function M.execute(command, argument)
  M.request("workspace/executeCommand", { command = command, arguments = { argument } })
end

--- Returns what any server or linter says of some lines, which count from 0.
---@param buffer integer
---@param first integer
---@param last integer
---@return lsp.Diagnostic[]
local function problems(buffer, first, last)
  local found = {}
  for _, d in ipairs(vim.diagnostic.get(buffer)) do
    if d.lnum <= last and first <= (d.end_lnum or d.lnum) then
      local at = { line = d.lnum, character = 0 }
      table.insert(found, { range = { start = at, ["end"] = at }, message = d.message, source = d.source })
    end
  end
  return found
end

--- Completes what is sent to the server, whether by this plugin or by Neovim's own menu.
---@param client vim.lsp.Client
function M.adopt(client)
  local request = client.request
  ---@diagnostic disable-next-line: duplicate-set-field
  client.request = function(self, method, params, ...)
    if method == "textDocument/codeAction" then
      local buffer = vim.uri_to_bufnr(params.textDocument.uri)
      local diagnostics = problems(buffer, params.range.start.line, params.range["end"].line)
      params.context = { only = params.context.only, diagnostics = diagnostics }
    elseif method == "workspace/executeCommand" then
      M.typed = false
    end
    return request(self, method, params, ...)
  end
  vim.on_key(function()
    M.typed = true
  end, vim.api.nvim_create_namespace("vouch"))
end

--- Calls done with the runs in the working folders and the open files, the latest first.
---@param done fun(runs: vouch.Run[])
function M.runs(done)
  local folders = { vim.fn.getcwd() }
  for _, info in ipairs(vim.fn.getbufinfo({ bufloaded = 1 })) do
    if info.name:sub(1, 1) == "/" then
      table.insert(folders, info.name)
    end
  end
  M.request("vouch/runs", { folders = folders }, function(result)
    -- The server's order changes whenever a run takes a step.
    table.sort(result.runs, function(a, b)
      return a.began > b.began
    end)
    done(result.runs)
  end)
end

return M
