"""Puts the two loops in the place of Autoware's planner, or of its planner and its controller.

Only the two nodes import ROS.
"""
