"""The nodes that drive a vehicle instead of the bridge."""
