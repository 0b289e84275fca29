"""Closed-loop simulation: the vehicle, the traffic and the episode runner."""
