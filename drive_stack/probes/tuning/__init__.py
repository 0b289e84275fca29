"""Tunes a vision-language model to plan, with any part of its queries withheld."""
