/* The one copy of the HIP runtime that this process's calls are forwarded to. */
#pragma once

#include "generated/hrr_api.h"

#include <stdatomic.h>

typedef void hrr_entry_point(void);

extern hrr_entry_point *_Atomic hrr_hip_functions[HRR_API_COUNT];

/* NULL until the runtime is found, and if it lacks the function. */
static inline hrr_entry_point *hrr_hip_function(unsigned api)
{
    return hrr_hip_functions[api];
}

/*
 * Unless one is chosen already, chooses the copy that holds `address`, or for NULL the first that
 * is loaded, and keeps it loaded. Returns whether there is a chosen one.
 */
bool hrr_hip_find(const void *address);

/* Whether an address lies in the chosen copy, or in any. */
bool hrr_hip_holds(const void *address);
bool hrr_hip_any_copy_holds(const void *address);

/* Whether the chosen copy exports a function of this name for which we have no shim. */
bool hrr_hip_exports_unknown(const char *name);
bool hrr_hip_exports_any_unknown(void);

/* The function that our shim hides in some other library, which then stays loaded. Or NULL. */
hrr_entry_point *hrr_hip_substitute(unsigned api);
