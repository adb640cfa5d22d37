-- Runs the configuration from docs/editors.md in Neovim, with kern-lsp on PATH:
--   nvim --clean --headless -l tests/neovim/check.lua

local documentation = table.concat(vim.fn.readfile("docs/editors.md"), "\n")
assert(loadstring(documentation:match("```lua\n(.-)```")))()

local function wait_until(description, condition)
  assert(vim.wait(60000, condition, 20), "timed out waiting for " .. description)
  print("ok: " .. description .. "\n")
end

local function get_lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

local function get_errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

vim.o.swapfile = false
vim.cmd("filetype on")
vim.cmd.edit("examples/the-ash-grove.krn")
wait_until("phrase hints", function()
  return #vim.lsp.inlay_hint.get({ bufnr = 0 }) >= 4
end)

vim.api.nvim_buf_set_lines(0, 20, 20, true, { "4" })
wait_until("an error on a note without a pitch", function()
  return #get_errors() == 1 and get_errors()[1].lnum == 20
end)
vim.api.nvim_buf_set_lines(0, 20, 21, true, {})
wait_until("the removal of the error", function()
  return #get_errors() == 0
end)

local original_lines = get_lines()
vim.api.nvim_win_set_cursor(0, { 21, 0 })
vim.ui.select = function(items, _, on_choice)
  on_choice(items[1])
end
vim.lsp.buf.code_action({ context = { only = { "refactor.rewrite.variant" } } })
wait_until("a variant", function()
  return not vim.deep_equal(get_lines(), original_lines)
end)
