# Where the rear axle is planned to go.

std_msgs/Header header
# Five numbers for each point, in SI units and the map frame: time, x, y, heading, speed
float64[] points
