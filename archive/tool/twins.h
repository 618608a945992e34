/* Pairs the threads of two runs, which start in another order each time. */
#pragma once

#include "archive/tool/steps.h"

struct hrr_twins {
    uint64_t threads[2]; /* one may be a number that its process does not have */
};

struct hrr_twin_list {
    struct hrr_twins *items; /* for free() */
    size_t count;
};

/* Lists the pairs that may differ, in the first process's order. Identical threads are left out. */
bool hrr_twins_find(const struct hrr_process *const processes[2], const uint32_t thread_counts[2],
                    struct hrr_steps_options options, struct hrr_twin_list *twins,
                    struct hrr_error *error);
