#include "playback/tools/access_log.h"

#include "common/array.h"

#include <stdlib.h>

/* Their footprints take 32 MiB. */
#define MOST_UNSORTED_PAGES 65536

struct sorting {
    struct hrr_range_map *latest;
    const void *work;
};

bool hrr_access_log_add(struct hrr_access_log *log, struct hrr_logged_access access)
{
    if (!HRR_ARRAY_RESERVE(log->unsorted, log->unsorted_capacity, log->unsorted_count + 1)) {
        hrr_footprint_free(&access.footprint);
        return false;
    }
    log->unsorted[log->unsorted_count++] = access;
    log->unsorted_pages += access.footprint.pages.count + 1;
    return log->unsorted_pages < MOST_UNSORTED_PAGES || hrr_access_log_sort(log);
}

static bool assign(uint64_t address, uint64_t size, void *context)
{
    const struct sorting *sorting = context;

    return hrr_range_map_assign(sorting->latest, address, size, (uintptr_t)sorting->work);
}

bool hrr_access_log_sort(struct hrr_access_log *log)
{
    bool succeeded = true;

    for (size_t i = 0; i < log->unsorted_count; i++) {
        struct hrr_logged_access *access = &log->unsorted[i];
        struct sorting sorting = {&log->latest[access->kind], access->work};

        succeeded &= access->size ? assign(access->address, access->size, &sorting)
                                  : hrr_footprint_visit(&access->footprint, assign, &sorting);
        hrr_footprint_free(&access->footprint);
    }
    log->unsorted_count = 0;
    log->unsorted_pages = 0;
    return succeeded;
}

bool hrr_access_log_forget(struct hrr_access_log *log, uint64_t address, uint64_t size)
{
    bool succeeded = hrr_access_log_sort(log);

    for (size_t kind = 0; kind < HRR_GPU_ACCESS_KINDS; kind++)
        succeeded &= hrr_range_map_erase(&log->latest[kind], address, size);
    return succeeded;
}

void hrr_access_log_free(struct hrr_access_log *log)
{
    for (size_t i = 0; i < log->unsorted_count; i++)
        hrr_footprint_free(&log->unsorted[i].footprint);
    free(log->unsorted);
    for (size_t kind = 0; kind < HRR_GPU_ACCESS_KINDS; kind++)
        hrr_range_map_free(&log->latest[kind]);
}
