# What the inner loop decided at one tick, and why.

std_msgs/Header header
Progress progress
Situation situation
string requested  # The planner that the script asks for, as a script spells it.
string planner    # The one that the supervisor let drive.
string binding    # What holds the car back, such as "a red light"; empty on a free road.
string emergency  # Why the emergency brake is on; empty while it is off.
string fault      # Why the car is making a controlled stop; empty while it is not.
float64 tick_ms   # How long the decision took.
