"""The ROS 2 nodes, which are thin shells on the two loops and the simulator, and their launch."""
