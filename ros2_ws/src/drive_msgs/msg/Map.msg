# The road network and the way through it. Neighbouring lanes follow from geometry.

std_msgs/Header header
Lane[] lanes
Polyline[] solid_lines   # Every line not to be crossed, kerbs included.
Polygon[] drivable       # Adds to the lanes' own area.
Polygon[] intersections
Polygon[] crosswalks
string driving_side      # "left" or "right"; empty to infer it from oncoming lanes.
bool clipped             # A cut-out, whose outer lanes lead on rather than end.
string[] route           # Lane groups, in order. May be empty.
