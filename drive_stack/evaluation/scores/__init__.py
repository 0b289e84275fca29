"""The field's scores for a drive or a plan, as nuplan-devkit and NAVSIM compute them."""

from drive_stack.evaluation.scores.assessment import (
    Assessment,
    Extras,
    Scores,
    assess,
    assess_motion,
)
from drive_stack.evaluation.scores.collisions import Collision, Impact
from drive_stack.evaluation.scores.motion import Motion

__all__ = [
    "Assessment",
    "Collision",
    "Extras",
    "Impact",
    "Motion",
    "Scores",
    "assess",
    "assess_motion",
]
