/* One uncertain change in host memory, and how live memory stands to it. */
#pragma once

#include "model/api/box.h"

enum hrr_change_kind {
    HRR_CHANGE_SHARED, /* in memory that GPU work reaches */
    HRR_CHANGE_SOURCE, /* in the source of a queued upload */
    HRR_CHANGE_RESULT, /* seen only after the present call, so another thread may have made it */
};

struct hrr_change {
    enum hrr_change_kind kind;
    uint64_t index;
    const char *api;
    uint64_t patience;
    uint64_t allocation; /* the live address of the one that holds it, or 0 */
    struct hrr_box box;  /* at its live address */
    uint8_t *was;        /* both are packed and translated, in one block */
    uint8_t *now;
    bool done;
};

/* Changed words side by side, within one row. They are the CPU's or the GPU's as a whole. */
struct hrr_run {
    uint64_t offset;
    uint64_t size;
    uint8_t *live;
};

/* Start with a zeroed run. */
bool hrr_change_next_run(const struct hrr_change *change, struct hrr_run *run);

/* Whether live memory still holds what it did before the change. */
bool hrr_change_is_untouched(const struct hrr_change *change, const struct hrr_run *run);

/* The bytes of a change that live memory does not hold. */
uint64_t hrr_change_outstanding(const struct hrr_change *change);

/* Writes the untouched words of the runs that are as short as `flags`, or of the others. */
uint64_t hrr_change_make(const struct hrr_change *change, bool flags);
