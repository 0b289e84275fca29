"""Times each feature as users call it, on small and large inputs, beside its baseline."""
