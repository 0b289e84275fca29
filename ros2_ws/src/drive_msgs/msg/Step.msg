# One step of a plan. At most one of the fields after `action` is set.

string action         # Such as "left", "overtake", "pull_over", "speed" or "wait".
string side           # "left" or "right", for "overtake".
float64[<=1] to       # m/s for "speed", m for "gap".
float64[<=1] by       # m/s for "faster" and "slower", signed m for "gap".
float64[<=1] seconds  # For "wait".
float64[<=1] meters   # For "wait".
