# What an inner loop was built with, beside its map.

uint32 format           # Of the bag. A reader refuses a higher one than its own.
string release          # Of drive_stack.
string settings         # JSON
string vehicle          # JSON: dimensions and limits.
bool supervised         # False only in the benchmark's comparison without the supervisor.
