/* Gathers one lane's records into calls, without decoding their values. */
#pragma once

#include "archive/read/cursor.h"

/* Encoded values, in the cursor's buffer. */
struct hrr_encoded {
    uint64_t offset;
    size_t size;
};

struct hrr_lane_call {
    uint64_t api;
    uint64_t thread; /* as the writer numbered it */
    int32_t device;
    bool local;
    bool returned;
    bool ends_thread;
    uint64_t order; /* of its entry; for a local call, the last one that anybody had taken */
    uint64_t return_order;
    uint64_t entry_ticks;
    uint64_t return_ticks;
    struct hrr_encoded before, inputs, after, outputs;
};

struct hrr_lane_reader {
    struct hrr_cursor cursor;
    struct hrr_lane_call call;
    /* What the lane said last. */
    uint64_t thread;
    int32_t device;
    uint64_t order;
    uint64_t ticks;
};

/* Replaces `call` with the next one. Its bytes run from the cursor's `keep` to its `offset`. */
bool hrr_lane_next(struct hrr_lane_reader *lane, bool *found, struct hrr_error *error);
