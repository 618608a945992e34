/* Puts the calls of all threads in one order that the program could have taken. */
#pragma once

#include "archive/tool/export/program.h"

/* Writes make_calls(), with the functions that it is split into. */
bool hrr_program_add_calls(struct hrr_program *program);
