"""Puts the two loops in the place of Autoware's planner, or of its planner and its controller.

Only `topics`, `inputs` and `outputs` import ROS.
"""
