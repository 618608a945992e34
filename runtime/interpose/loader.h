/* The dynamic loader's own functions, which our wrappers hide. */
#pragma once

#include <dlfcn.h>

struct hrr_loader {
    void *(*open)(const char *path, int flags);
    void *(*open_in)(Lmid_t space, const char *path, int flags);
    void *(*symbol)(void *handle, const char *name);
    void *(*versioned_symbol)(void *handle, const char *name, const char *version);
};

const struct hrr_loader *hrr_loader_next(void);
