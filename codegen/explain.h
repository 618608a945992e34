/* hrrgen --explain. */
#pragma once

#include "codegen/join/api.h"

/* Prints a function's signatures, class and annotations, and where each came from. */
void hrr_explain(const struct hrr_api *api, const struct hrr_api_function *function);
