# What the inner loop took in at one tick, beside the scene.

uint64 tick         # From 0, when the loop was built.
float64[<=1] now_s  # The present on the scene's clock, if the scene may be older.
Order[] orders      # Those that applied at this tick.
string hold         # Why the loop was told to stop and stay stopped; empty if it was not.
