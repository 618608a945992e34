/* Finding things in the generated tables. Nothing here allocates or locks. */
#pragma once

#include "common/api.h"

/* The number of the function that has this name or mangled name, or -1. */
int hrr_function_find(const char *symbol);

/*
 * The layouts for a result of hipRuntimeGetVersion: those of the oldest release of the same major
 * version that is not older than the runtime, or failing that, of the nearest release. Never NULL.
 */
const struct hrr_release *hrr_release_for(int runtime_version);

/* Whether the runtime is newer than every release that has layouts, which may then be wrong. */
bool hrr_release_is_newer(int runtime_version);

/* The release that has this name, such as "6.4.3", or NULL. */
const struct hrr_release *hrr_release_find(const char *name);

/*
 * Whether the manifest binds a function, or the one that it is an alias of, to a role on an
 * architecture. Target features, as in "gfx90a:xnack-", are ignored.
 */
bool hrr_function_is_bound(unsigned function, const char *role, const char *architecture);
