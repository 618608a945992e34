/* What a libamdhip64 exports. */
#pragma once

#include "matrix/runner/matrix.h"

/* Marks the functions that the runtime exports. An export that hrr does not know is a failure. */
bool hrr_matrix_read_exports(struct hrr_matrix *matrix, struct hrr_error *error);
