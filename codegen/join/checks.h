/* Refusals that need every release at once. */
#pragma once

#include "codegen/join/api.h"

/* Refuses each name in the manifest that means nothing in any release. */
void hrr_api_check_names(const struct hrr_api *api);

/* Refuses a function whose arguments no one struct can hold in every release. */
void hrr_api_check_layout(const struct hrr_api *api, const struct hrr_api_function *function);
