"""Turns a tree into the trees of its tangents and its gradients."""
