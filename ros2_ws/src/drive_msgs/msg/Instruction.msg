# What a passenger asks for: words, a typed plan or a script.

string id        # Any text that the sender chooses. Replies carry it back.
float64 at_s     # On the scene's clock. The outer loop sets it to when it was heard.
string text
Step[] plan      # Beside words it is their label, which only the judge reads.
bool empty_plan  # An empty `plan` is meant as the plan that asks for nothing.
string script    # SchedulingDSL, to run by itself.
