# One call to the language model, or to the template that stands in for it.

builtin_interfaces/Time stamp  # When its reply was taken.
float64 started_s              # On the scene's clock.
float64 latency_s
string prompt                  # What the model is shown. The template reads the same facts.
string reply                   # A plan as it is typed, a question to the passenger, or a script.
