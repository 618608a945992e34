/*
 * Types cannot say that a function waits, launches or destroys, but names hint at it. The hints
 * come from the manifest's accepted functions, so no word of HIP's is written here.
 */
#pragma once

#include "codegen/join/api.h"

/*
 * Sets the `lookalike` of each new function that resembles one with a meaning and has been given
 * none, and refuses it.
 */
void hrr_api_find_lookalikes(const struct hrr_api *api);

/* The first parameter whose handle the function releases, or NULL. */
const struct hrr_member *hrr_api_released(const struct hrr_api_function *function);
