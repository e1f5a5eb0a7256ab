"""One module for each format that can be imported. `registry` lists them."""
