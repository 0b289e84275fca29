import importlib.util

if not all(map(importlib.util.find_spec, ("autoware_planning_msgs", "drive_msgs"))):
    collect_ignore = [f"test_{n}.py" for n in ("closed_loop", "description", "inputs", "outputs")]
