"""Passenger utterances with their plans, model-written and model-labelled. See README.md."""
