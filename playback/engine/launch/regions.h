/* The memory that a kernel can reach: the program's allocations, and its module's globals. */
#pragma once

#include "common/map.h"
#include "playback/engine/launch/launch.h"
#include <pthread.h>

struct hrr_reachable {
    uint64_t address; /* live */
    uint64_t size;
    uint64_t identity;  /* the same in every replay of the archive */
    const char *global; /* its name, or NULL for an allocation */
    bool is_constant;
};

/* Zeroed, it is empty. */
struct hrr_globals_cache {
    pthread_mutex_t lock;     /* held over HIP calls, so no GPU thread may take it */
    struct hrr_map by_kernel; /* and by device */
};

struct hrr_globals {
    struct hrr_replay *replay; /* whose allocations are the rest of what their kernel can reach */
    struct hrr_reachable *items;
    size_t count;
    size_t capacity;
    bool has_hidden; /* the module has writable data that no HIP call can reach */
};

/* Those of the launched kernel's module. They last as long as the worker. NULL is reported. */
const struct hrr_globals *hrr_regions_globals(const struct hrr_launch *launch);

/* The lowest region that overlaps the range. Any thread may ask. */
bool hrr_regions_find(const struct hrr_globals *globals, uint64_t address, uint64_t size,
                      struct hrr_reachable *found);
