# The middle of the rear axle, in the map frame.

float64 x        # m
float64 y        # m
float64 heading  # rad, anticlockwise from the x axis
float64 speed    # m/s, along the heading
float64 accel    # m/s^2, along the heading
float64 steer    # rad at the tyres, left positive
