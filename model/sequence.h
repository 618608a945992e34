/*
 * Puts the calls of all threads in the order in which their effects count. A call counts from its
 * return, so that no wait comes before the work that ends it. A release counts from its entry,
 * since another thread may be given the same handle or address before it returns.
 */
#pragma once

#include "model/meaning.h"

/* The owner sets the first two, and zeroes the rest. */
struct hrr_sequence {
    /* Hears of each call in that order, and must free it. */
    bool (*take)(struct hrr_call *call, void *context, struct hrr_error *error);
    void *context;

    struct hrr_call **held; /* those that have not returned yet, with the first to return last */
    size_t count, capacity;
};

/* Adds the call that `reader` has just decoded. */
bool hrr_sequence_add(struct hrr_sequence *sequence, const struct hrr_reader *reader,
                      const struct hrr_meaning *meaning, struct hrr_error *error);

/* Hands over the calls that are left. */
bool hrr_sequence_finish(struct hrr_sequence *sequence, struct hrr_error *error);

void hrr_sequence_free(struct hrr_sequence *sequence);
