# What the script saw at one tick. Only bags hold it.

std_msgs/Header header
uint32 line  # The one that was evaluated, from 0.
bool fired   # It selected its planner at this tick.
Predicate[] predicates
