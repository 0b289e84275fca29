# The scene as a script and a scheduler see it.

float64 speed        # m/s
float64 speed_limit  # m/s: the posted one, or what stands in for it.
Car[] cars           # Up to three ahead and three behind in each lane, nearest first.
string[] flags       # The predicates that hold, as a script spells them.
string kerb          # "left" or "right": the side on which traffic drives.
