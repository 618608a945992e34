/*
 * Our wrappers of the dynamic loader's functions. The loader takes its search path and its scope
 * from its caller's return address, so a wrapper must jump to it, never call it. loader_entry.S
 * asks these where to jump.
 */
#pragma once

#include <dlfcn.h>

void *hrr_loader_route_dlopen(const char *path, int flags);
void *hrr_loader_route_dlmopen(Lmid_t space, const char *path, int flags);
void *hrr_loader_route_dlsym(void *handle, const char *name, const void *unused,
                             const void *caller);
void *hrr_loader_route_dlvsym(void *handle, const char *name, const char *version,
                              const void *caller);
