"""A small learned planner: world queries and a diffusion head, trained by imitation."""
