"""Scenarios built from a description, which a user writes in YAML or the generator draws."""
