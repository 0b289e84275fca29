# An inner loop has been built. A recorder stores `setup` and `map` on topics of those names.

uint64 loop  # A random number that the loop's cycles carry too.
Setup setup
Map map
