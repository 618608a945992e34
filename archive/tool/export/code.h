/* A program's device code: its files, and the start-up code that registers them. */
#pragma once

#include "archive/tool/export/program.h"

#define HRR_MODULE_FILE "module-%" PRIu64 ".co"

/* Declares and registers the kernels and variables of the fat binaries. */
bool hrr_program_register_code(struct hrr_program *program);
