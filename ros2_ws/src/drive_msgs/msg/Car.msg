# A nearby car, as scripts see it.

int64 id
int8 lane        # 1 is the next lane on the left, 0 the ego's own, -1 the next on the right.
float64 ahead_m  # Centre to centre along the lane; negative behind.
float64 gap_m    # Bumper to bumper; 0 alongside.
float64 speed    # m/s
