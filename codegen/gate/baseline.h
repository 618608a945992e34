/* The classes that a person has accepted. Only --update-baseline writes them. */
#pragma once

#include "codegen/join/api.h"

#define HRR_BASELINE_PATH "matrix/baseline.txt"

const char *hrr_baseline_format(const struct hrr_api *api);

/* A line for each function that was added, removed or reclassified since the root's baseline. */
struct hrr_list hrr_baseline_compare(const char *root, const struct hrr_api *api);
