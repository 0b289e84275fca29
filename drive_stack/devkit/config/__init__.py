"""Hydra looks here once `pkg://drive_stack.devkit.config` is on its search path."""
