# The present moment. Agents travel as flat arrays, which rclpy copies without a loop in Python.

uint8 KIND_VEHICLE=0
uint8 KIND_PEDESTRIAN=1
uint8 KIND_BICYCLE=2
uint8 KIND_CONE=3
uint8 KIND_BARRIER=4
uint8 KIND_SIGN=5
uint8 KIND_OBJECT=6

uint8 LIGHT_UNKNOWN=0
uint8 LIGHT_GREEN=1
uint8 LIGHT_AMBER=2
uint8 LIGHT_RED=3

std_msgs/Header header
VehicleState ego

int64[] agent_ids       # An id stays with its object from one scene to the next.
uint8[] agent_kinds
# Seven numbers for each agent, in SI units and the map frame, about the centre of its box:
# x, y, heading, length, width, vx, vy
float64[] agent_states

string[] light_lanes    # The id of the lane that each light guards.
uint8[] light_states
