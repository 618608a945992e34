/* A recorded call's arguments as C expressions, by the same tables as replay rebuilds them with. */
#pragma once

#include "archive/tool/export/program.h"

/*
 * Appends the arguments of the call in hand, and names the handles that it returned. `*address`
 * becomes the expression for the address that it returns in the role `address`, if it does.
 */
bool hrr_program_append_arguments(struct hrr_program *program, struct hrr_buffer *out,
                                  const struct hrr_meaning *meaning, const char **address);
