# The traffic that a simulation started from, before it reacted to the car. Only bags hold it.

string name
float64 duration_s
VehicleState start
string[] track_names  # By agent id: the ids in the source file.
uint8[] track_kinds
Scene[] frames        # At 10 Hz, with no ego. Those past the traffic's end have lights alone.
uint32 track_frames   # How many of `frames` the traffic lasts.
float64[] expert      # The recorded driver's box centre by frame: x, y, heading. May be empty.
