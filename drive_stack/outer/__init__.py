"""The slow loop: words to a plan, and each step of it to a script."""
