"""The immutable model that a schema file is read into."""
