-- Drives real Neovim, with the configuration that `vouch setup` prints, through one story.
-- It stops at each point where the test must act, and prints what it has seen as JSON.
local action, name, row = unpack(arg)

---@type string[]
local messages = {}
vim.notify = function(text)
  table.insert(messages, text)
end
vim.lsp.handlers["window/showMessage"] = function(_, params)
  table.insert(messages, params.message)
end

---@param what string
---@param test fun(): boolean
local function await(what, test)
  if not vim.wait(180000, test, 10) then
    error("still waiting for " .. what .. ", having seen: " .. table.concat(messages, " | "))
  end
end

---@param text string
local function await_message(text)
  await(text, function()
    return #messages > 0
  end)
  local message = table.remove(messages, 1)
  assert(message:find(text, 1, true), message)
end

---@param title string
local function pick(title)
  local picked = false
  vim.ui.select = function(items, _, choose)
    for _, item in ipairs(items) do
      if item.action.title == "Vouch: " .. title then
        picked = true
        return choose(item)
      end
    end
  end
  vim.lsp.buf.code_action()
  await(title, function()
    return picked
  end)
end

---@param buffer integer
---@return string
local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n") .. "\n"
end

local function await_server()
  await("the server", function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "vouch" }) == 1
  end)
end

local progress = ""
vim.api.nvim_create_autocmd("LspProgress", {
  callback = function(event)
    progress = progress .. (event.data.params.value.message or "") .. "\n"
  end,
})

vim.cmd.edit(name)
local source = vim.api.nvim_get_current_buf()
await_server()
vim.api.nvim_feedkeys(vim.keycode("Go# before<Esc>" .. row .. "G"), "nx", false)
pick(action)
await("progress", function()
  return progress:find("using scripted") ~= nil
end)
vim.api.nvim_feedkeys(vim.keycode("Go# meanwhile<Esc>"), "nx", false)
vim.fn.writefile({}, vim.env.TYPED)
await_message("Review")
local diagnostics = vim.diagnostic.get(source)

pick("Review")
await("the review", function()
  return vim.bo.filetype == "diff"
end)
await_server()
local review = text_of(0)
pick("Apply")
await_message("applied")
if action ~= "Do this" then
  await("the new file", function()
    return vim.bo.filetype ~= "diff"
  end)
end
io.stdout:write(vim.json.encode({
  review = review,
  source = text_of(source),
  current = text_of(0),
  diagnostic = diagnostics[1].message,
  servers = #vim.lsp.get_clients(),
}))
vim.cmd("qall!")
