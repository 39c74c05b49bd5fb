"""What is behind ``opwright.load_inline``: a project that lives in the cache."""
