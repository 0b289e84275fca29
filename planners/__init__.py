"""Motion planning with no knowledge of maps or scripts: MPC, LQR tracker and emergency brake."""
