-- For Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/.
vim.filetype.add({ extension = { dendron = "dendron" } })

vim.lsp.config("dendron", {
  cmd = { "dendronc", "lsp" },
  filetypes = { "dendron" },
  root_markers = { "go.mod", ".git" },
})
vim.lsp.enable("dendron")

vim.api.nvim_create_autocmd("FileType", {
  pattern = "dendron",
  command = [[setlocal commentstring=//\ %s comments=:///,:// expandtab shiftwidth=2]],
})
