/*
 * Lets an allocator mark the pieces, such as tensors, that it cuts from larger HIP allocations, so
 * that hrr-replay --check-memory can hold kernels to their bounds. Any thread may call these.
 *
 * There is nothing to link. Under hrr-record they find the capture library's functions of the same
 * names, which other languages can look up too. Elsewhere they do nothing.
 */
#pragma once

#include <dlfcn.h>
#include <stddef.h>

/* Returns NULL if there is no such function. The answer is kept in `cache`. */
static inline void *hrr_mark_find(const char *name, void **cache)
{
    void *found = __atomic_load_n(cache, __ATOMIC_RELAXED);

    if (!found) {
        found = dlsym(NULL /* RTLD_DEFAULT */, name);
        __atomic_store_n(cache, found ? found : (void *)cache, __ATOMIC_RELAXED);
    }
    return found == (void *)cache ? NULL : found;
}

/* The piece has been handed out. `size` is what was asked for, without the allocator's padding. */
static inline void hrr_mark_allocation(const void *address, size_t size)
{
    static void *cache;
    void *function = hrr_mark_find("hrr_mark_allocation", &cache);

    if (function)
        (__extension__(void (*)(const void *, size_t)) function)(address, size);
}

/* The piece has been given back. Work that is already queued may still use it. */
static inline void hrr_mark_release(const void *address)
{
    static void *cache;
    void *function = hrr_mark_find("hrr_mark_release", &cache);

    if (function)
        (__extension__(void (*)(const void *)) function)(address);
}
