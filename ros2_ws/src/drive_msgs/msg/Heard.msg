# An instruction, with the number that the outer loop gave it.

uint32 task
Instruction instruction
