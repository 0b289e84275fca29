# Whether the inner loop commands the vehicle. It is sent with every control, in any mode.

string MODE_SHADOW="shadow"      # Not engaged since the node started.
string MODE_DRIVING="driving"
string MODE_HOLDING="holding"    # Engaged, but stopping or stopped until it is engaged again.
string MODE_RELEASED="released"  # In shadow mode again, after an override or a request.

std_msgs/Header header
bool engaged   # Driving or holding.
string mode
string reason  # Why it is holding, or was released.
