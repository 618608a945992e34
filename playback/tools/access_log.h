/*
 * What the work of one stream has touched: for each byte and kind of access, the latest work to do
 * so. Most logs are dropped before anyone asks, so they are sorted only then. Zeroed, it is empty.
 * Functions that return bool fail only without memory.
 */
#pragma once

#include "common/gpu_observer.h"
#include "common/range_map.h"
#include "playback/tools/footprint.h"

struct hrr_access_log {
    struct hrr_range_map latest[HRR_GPU_ACCESS_KINDS]; /* as of the last hrr_access_log_sort() */
    struct hrr_logged_access *unsorted;
    size_t unsorted_count;
    size_t unsorted_capacity;
    size_t unsorted_pages;
};

struct hrr_logged_access {
    const void *work;
    enum hrr_gpu_access_kind kind;
    struct hrr_footprint footprint; /* which the log takes over */
    uint64_t address;               /* or else one range */
    uint64_t size;
};

bool hrr_access_log_add(struct hrr_access_log *log, struct hrr_logged_access access);
bool hrr_access_log_sort(struct hrr_access_log *log);
bool hrr_access_log_forget(struct hrr_access_log *log, uint64_t address, uint64_t size);
void hrr_access_log_free(struct hrr_access_log *log);
