/* Answers a program that looks HIP's functions up by name. */
#pragma once

#include <stdbool.h>

/* Whether the functions below can answer for the code at `caller`. If not, the loader must. */
bool hrr_lookup_is_ours(void *handle, const char *name, const void *caller);

/* As dlsym and dlvsym, but with our shims in place of the runtime's functions. */
void *hrr_lookup_symbol(void *handle, const char *name);
void *hrr_lookup_versioned_symbol(void *handle, const char *name, const char *version);

/*
 * What to give a program that has looked up `name` and found `address`: our shim if it is one of
 * the runtime's functions. Anything of HIP's that we cannot stand in for is reported.
 */
void *hrr_lookup_redirect(const char *name, void *address);
