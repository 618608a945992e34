/* The libraries that are loaded in the program's namespace, in the loader's order. */
#pragma once

#include "runtime/interpose/symbols.h"

struct hrr_library {
    size_t index;
    const char *path; /* "" for the program */
    const char *name; /* the last part of the path */
    uintptr_t start;
    uintptr_t end;
    struct hrr_symbols symbols;
};

/*
 * Stops when `visit` returns false. It runs under the loader's lock, so it must not load anything
 * or wait for a thread that may. Returns how many libraries were visited.
 */
size_t hrr_libraries_visit(bool (*visit)(const struct hrr_library *library, void *context),
                           void *context);

size_t hrr_libraries_count(void);

/* The index of the library that holds an address, or the count if none does. */
size_t hrr_libraries_index_of(const void *address);
size_t hrr_libraries_own_index(void);

bool hrr_library_holds(const struct hrr_library *library, const void *address);

/* Whether it is a copy of the HIP runtime, under whatever name a package gave the file. */
bool hrr_library_is_hip(const struct hrr_library *library);
