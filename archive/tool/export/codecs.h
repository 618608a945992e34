/* C expressions for kernels, their arguments, variables and code images. */
#pragma once

#include "archive/tool/export/program.h"

bool hrr_program_append_codec(struct hrr_program *program, struct hrr_buffer *out,
                              const struct hrr_field *field, const struct hrr_value *value);
