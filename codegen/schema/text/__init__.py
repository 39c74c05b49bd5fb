"""A schema file as text: places in it, its YAML, its tokens, and what is wrong with them."""
