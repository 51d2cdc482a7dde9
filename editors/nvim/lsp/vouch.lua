-- A clone that has been built has its own binary.
local built = vim.fs.normalize(vim.fs.joinpath(debug.getinfo(1, "S").source:sub(2), "../../../../bin/vouch"))

local program = "vouch"
if vim.fn.executable(program) == 0 and vim.fn.executable(built) == 1 then
  program = built
end

---@type vim.lsp.Config
return {
  cmd = { program, "serve" },
  capabilities = { experimental = { vouch = true } },
  on_init = function(client)
    require("vouch.client").adopt(client)
  end,
  commands = {
    ["vouch.accept"] = function(command)
      require("vouch.command").accept(command.arguments[1] --[[@as table]], "")
    end,
  },
  handlers = {
    ["vouch/changed"] = function(_, change)
      require("vouch.events").changed(change)
    end,
    ["vouch/open"] = function(_, params)
      return require("vouch.edit").open(params.uris)
    end,
    ["vouch/save"] = function(_, params)
      return require("vouch.edit").save(params.uris)
    end,
    ["workspace/applyEdit"] = function(_, params)
      return { applied = require("vouch.edit").apply(params.edit.documentChanges) }
    end,
    ["window/showDocument"] = function(_, params)
      return { success = require("vouch.events").show(params.uri) }
    end,
    ["window/showMessage"] = function(_, params)
      require("vouch.client").say(params.message, params.type)
    end,
  },
}
