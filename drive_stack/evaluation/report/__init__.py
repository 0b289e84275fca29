"""Self-contained HTML pages of runs and benchmarks, and a run as an animated GIF."""

from drive_stack.evaluation.report.episode import write_episode_page

__all__ = ["write_episode_page"]
