/* Running diff and git. */
#pragma once

#include "codegen/base/pool.h"

struct hrr_tool_result {
    int status;
    const char *output; /* stdout and stderr together */
};

/* Runs a program from PATH, with no shell. `arguments` ends with NULL. */
bool hrr_tool_run(const char *const *arguments, const char *input, struct hrr_tool_result *result,
                  struct hrr_error *error);
