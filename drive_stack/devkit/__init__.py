"""The two loops as a planner in nuplan-devkit. Only `planner` imports the devkit."""
