"""Diagnoses driving agents. Only a local model and its tuning need torch. See docs/probes.md."""
