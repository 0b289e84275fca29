# What the actuators are asked for.

std_msgs/Header header  # The time of the scene that it answers.
float64 accel           # m/s^2
float64 steer           # rad at the tyres, left positive
