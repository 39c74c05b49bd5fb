"""Rewritings of a tree that keep its meaning."""
