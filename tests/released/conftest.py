"""The client's own tests run inside a built copy of it, which test_client.py makes."""

collect_ignore = ["client"]
