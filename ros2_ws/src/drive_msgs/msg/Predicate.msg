# One comparison or predicate of a script's line.

string text
float64 value  # A comparison's first query, in SI units; 1 or 0 for a predicate.
bool truth
