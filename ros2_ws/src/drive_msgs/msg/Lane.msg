# One stretch of one lane. Polylines run in the direction of travel.

uint8 KIND_ROAD=0
uint8 KIND_BIKE=1
uint8 KIND_SHOULDER=2

uint8 SIGN_NONE=0
uint8 SIGN_LIGHT=1
uint8 SIGN_STOP=2
uint8 SIGN_YIELD=3

string id
Polyline centreline
Polyline left_edge
Polyline right_edge
Polyline outline              # Empty unless the map's own differs from the two edges.
string[] successors           # Lane ids.
float64[<=1] speed_limit_mps  # Empty where none is posted.
uint8 kind
string group                  # Side-by-side lanes share one. Routes list groups.
int32 index                   # Place within the group, growing to the right.
bool connector                # Joins lanes, and may overlap other connectors.
bool junction                 # Other streams of traffic cross or turn here.
uint8 sign                    # What governs entry into the lane.
float64 stop_line_m           # Station of the sign's stop line; negative on the lane before.
