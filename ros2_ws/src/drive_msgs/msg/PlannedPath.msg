# Where the rear axle is planned to go. An emergency or a controlled stop is in the path itself.

std_msgs/Header header
# Seven numbers for each point, in SI units and the map frame: its time on the scene's clock, then
# the fields of VehicleState: x, y, heading, speed, accel, steer. The first point is the present.
float64[] points
