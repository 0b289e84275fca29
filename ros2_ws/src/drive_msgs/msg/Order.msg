# A plan for the inner loop, and perhaps the script for one of its steps.

uint32 task      # The instruction's number; 0 for an urgent plan. A new one replaces the last.
Step[] plan      # Empty for a script that runs by itself.
uint32 step      # The step that `script` is for.
string script    # SchedulingDSL; empty until one has been written.
float64 heard_s  # When the passenger spoke, which is what "faster" is measured from.
