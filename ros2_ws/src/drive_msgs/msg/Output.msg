# Everything that the outer loop did on one status, which may be nothing.

std_msgs/Header header  # The time of that status.
Heard[] heard
Order[] orders
Reply[] replies
string[] open_ids       # The instructions that still have no outcome.
