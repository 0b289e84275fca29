"""The language model at run time: its cache, its prompts and its decoding. Never imports torch."""
