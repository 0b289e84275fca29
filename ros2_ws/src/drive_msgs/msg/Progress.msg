# How far the latest instruction has come. It stays as it ended until the next one.

uint32 task        # The instruction's number, from 1; 0 before any, and for an urgent plan.
uint32 step        # Indexes the plan.
string outcome     # One of Reply's outcomes; empty while it runs.
bool needs_script  # The step has none, or its script has failed or run out.
string side        # "left" or "right", once it is settled where the car must go next.
string script      # The one in force.
uint32 line        # The active one, from 0; past the last once the script has ended.
string reason      # Why the step waits, ended without being done, or aims lower than asked.
