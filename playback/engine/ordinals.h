/*
 * Lets a recording's GPUs be other ones of this machine. All of replay speaks of the recorded
 * ordinals: they change only on their way to the runtime, and back.
 */
#pragma once

#include "common/api.h"

#define HRR_MOST_MAPPED_DEVICES 64

struct hrr_ordinals {
    const struct hrr_release *release;
    int recorded_count;
    uint64_t used; /* a bit for each recorded GPU that did work. No two of them share one */
    int live[HRR_MOST_MAPPED_DEVICES];
};

typedef void hrr_raw_invoke(unsigned function, const void *arguments, union hrr_result *result);

/* Makes the call with `invoke`. The arguments must be writable, and are left as they were. */
void hrr_ordinals_invoke(const struct hrr_ordinals *ordinals, hrr_raw_invoke *invoke,
                         unsigned function, void *arguments, union hrr_result *result);
