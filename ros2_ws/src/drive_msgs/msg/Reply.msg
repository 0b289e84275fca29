# Something that the car says.

string OUTCOME_DONE="done"
string OUTCOME_NO_ACTION="no_action"
string OUTCOME_UNCLEAR="unclear"
string OUTCOME_REFUSED="refused"
string OUTCOME_GAVE_UP="gave_up"
string OUTCOME_CANCELLED="cancelled"

builtin_interfaces/Time stamp
string instruction_id  # As its sender chose it.
uint32 task            # The instruction's number; 0 for a word on the driving itself.
string text
string outcome         # Set on an instruction's last reply.
