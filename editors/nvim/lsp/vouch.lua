---@type vim.lsp.Config
return {
  cmd = { "vouch", "serve" },
  -- With no filetypes it attaches to every file. One server must see every
  -- buffer, reviews included, whatever project each is in.
  reuse_client = function(client, config)
    return client.name == config.name
  end,
}
