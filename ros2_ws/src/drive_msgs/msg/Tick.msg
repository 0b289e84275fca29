# In lockstep, the bridge says what belongs to each tick, so that no race between topics can.

std_msgs/Header header
Order[] orders              # The inner loop takes these with the scene of the same time.
Instruction[] instructions  # The outer loop takes these with the status of the same time.
