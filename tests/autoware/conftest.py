import importlib.util

if not importlib.util.find_spec("autoware_planning_msgs"):
    collect_ignore = ["test_inputs.py", "test_outputs.py", "test_closed_loop.py"]
