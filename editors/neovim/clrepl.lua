-- For Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/, or its lines into init.lua.
vim.filetype.add({ extension = { clv = "clrepl" } })
vim.lsp.config("clrepl", { cmd = { "clrepl", "--lsp" }, filetypes = { "clrepl" } })
vim.lsp.enable("clrepl")

vim.api.nvim_create_autocmd("FileType", {
  pattern = "clrepl",
  command = [[setlocal commentstring=#\ %s expandtab shiftwidth=2]],
})
