"""Trains the adapter. An optional extra, which the runtime never imports."""
