/* The statements that make one call, and supply and check its data. */
#pragma once

#include "archive/tool/export/program.h"

/* For the call in hand. */
bool hrr_program_add_statements(struct hrr_program *program, const struct hrr_meaning *meaning);
