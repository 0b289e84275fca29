"""Scores and verdicts, from what was driven alone."""
