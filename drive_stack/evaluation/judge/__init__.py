"""Decides whether a plan was carried out, from the drive and the map and never the runtime."""

from drive_stack.evaluation.judge.findings import Cause
from drive_stack.evaluation.judge.verdict import Verdict, judge

__all__ = ["Cause", "Verdict", "judge"]
