"""One module per file format. `readers` and `exports` choose among them."""
