"""The live view. It only listens, so nothing that it does can reach the car."""
