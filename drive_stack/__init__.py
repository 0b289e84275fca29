"""A runtime that lets a passenger talk to a self-driving car."""
