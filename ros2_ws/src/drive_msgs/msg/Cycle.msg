# One whole tick of the inner loop, since ROS keeps no order between topics.
# A recorder stores each part on the topic of its name.

uint64 loop  # As in Start.
Intake intake
Scene scene
Control control
Status status
PlannedPath planned_path
