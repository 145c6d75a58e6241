-- Drives the server from Neovim's own client. .ci/editors runs it, with the configuration of editors/neovim.
-- Neovim counts columns in bytes and the protocol in UTF-16, so an emoji stands before each place that is asked about.

local patience = 10000 -- in milliseconds

local function check(what, got, want)
  assert(vim.deep_equal(got, want), ("%s: got %s, want %s"):format(what, vim.inspect(got), vim.inspect(want)))
  io.write("ok ", what, "\n")
end

local function wait_for(what, condition)
  assert(vim.wait(patience, condition, 10), "waited in vain for " .. what)
end

local function put_cursor_after(text)
  assert(vim.fn.search("\\V" .. text .. "\\zs", "w") > 0, "there is no " .. text)
end

local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local response = assert(client:request_sync(method, params, patience, vim.api.nvim_get_current_buf()))
  return assert(response.result, vim.inspect(response.err))
end

-- Gives the text that each diagnostic covers.
local function underlined()
  return vim.tbl_map(function(d)
    return vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})[1]
  end, vim.diagnostic.get(0))
end

local status
vim.lsp.config("clrepl", { on_exit = function(code) status = code end })

local folder = vim.fn.tempname() .. " é 100%"
vim.fn.mkdir(folder)
vim.fn.writefile({ "# Scales *all* of x.", 's = "😀"; fn stretch(x, by = 2) = by * x' }, folder .. "/my lib.clv")
vim.fn.writefile({
  'lib = import("my lib.clv")',
  'print("😀😀", tnah(1))',
  'print("😀😀",lib.stretch( 1,by=3 ))',
}, folder .. "/main.clv")
vim.cmd.edit(vim.fn.fnameescape(folder .. "/main.clv"))
local main = vim.api.nvim_get_current_buf()

wait_for("diagnostics", function() return #underlined() > 0 end)
check("a diagnostic covers the unknown name", underlined(), { "tnah" })
check("comments", vim.bo.commentstring, "# %s")

local typo = vim.diagnostic.get(0)[1]
vim.api.nvim_buf_set_text(0, typo.lnum, typo.col, typo.lnum, typo.end_col, { "linsp" })
put_cursor_after("linsp")
local items = ask("textDocument/completion").items
check("completion", #items, 1)
vim.lsp.util.apply_text_edits({ items[1].textEdit }, main, "utf-16")
check("the completed line", vim.fn.getline(2), 'print("😀😀", linspace(1))')

vim.cmd([[2substitute/(1)/(0, 1, 5)/]])
wait_for("the diagnostic to go", function() return #underlined() == 0 end)

put_cursor_after("lib.s")
check("hover", ask("textDocument/hover").contents.value, "```text\nfn stretch(x, by = 2)\n  Scales *all* of x.\n```")

put_cursor_after("by=")
local help = ask("textDocument/signatureHelp")
local shown, marked = vim.lsp.util.convert_signature_help_to_markdown_lines(help, "clrepl")
check("the active parameter", shown[marked[1] + 1]:sub(marked[2] + 1, marked[4]), "by = 2")

vim.lsp.buf.format({ timeout_ms = patience })
check("formatting", vim.fn.getline(3), 'print("😀😀", lib.stretch(1, by=3))')

put_cursor_after("lib.s")
vim.lsp.buf.definition()
wait_for("the jump", function() return vim.api.nvim_get_current_buf() ~= main end)
check("definition", { vim.fn.expand("%:t"), vim.fn.getline("."):sub(vim.fn.col(".")) }, { "my lib.clv", "stretch(x, by = 2) = by * x" })

vim.cmd([[substitute/by \* x/by * y/]])
vim.api.nvim_set_current_buf(main)
wait_for("a fault in the import", function() return #underlined() > 0 end)
check("a fault in an import that is not saved", underlined(), { '"my lib.clv"' })

vim.lsp.get_clients({ bufnr = 0 })[1]:stop()
wait_for("the server to exit", function() return status ~= nil end)
check("the exit status", status, 0)
