"""The devkit needs NumPy 1.26, so CI runs this folder under it too."""

import importlib
from pathlib import Path

ROOT = Path(__file__).parents[2]
# These need ROS, torch, Ray or the devkit.
LEFT_OUT = (
    "drive_stack.ros",
    "drive_stack.training",
    "drive_stack.probes",
    "drive_stack.imitation",
    "drive_stack.evaluation.bench.cluster",
    "drive_stack.devkit.planner",
)


def test_the_whole_runtime_imports():
    packages = ("drive_stack", "planners", "schedulingdsl")
    files = [file for package in packages for file in (ROOT / package).rglob("[a-z]*.py")]
    names = [".".join(file.relative_to(ROOT).with_suffix("").parts) for file in files]
    assert "drive_stack.model.llama" in names
    for name in names:
        if not name.startswith(LEFT_OUT):
            importlib.import_module(name)
