"""Connects a package with each framework. This folder is copied into it, as `_adapters`."""
