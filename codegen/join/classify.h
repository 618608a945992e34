/* What one function's types mean, and the class that follows from them. */
#pragma once

#include "codegen/join/api.h"

/* Fills in its forms, class and reason. `scopes` has one for each release. */
void hrr_api_classify(const struct hrr_api *api, struct hrr_list scopes,
                      struct hrr_api_function *function);
