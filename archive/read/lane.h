/* Gathers one lane's records into calls, without decoding their values. */
#pragma once

#include "archive/read/cursor.h"
#include "archive/read/decoder.h"

/* Encoded values, in the cursor's buffer. */
struct hrr_encoded {
    uint64_t offset;
    size_t size;
};

/* A call that the lane remembers, for short records to repeat. */
struct hrr_remembered_call {
    uint64_t api;
    bool local;
    size_t input_size;
    size_t output_size;
    size_t memory;            /* that it counts for, with `decoded` */
    struct hrr_call *decoded; /* the reader's, for free(); NULL at first */
    size_t item_count;        /* in `decoded` */
    uint8_t bytes[];          /* the inputs, then the outputs */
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
    /* If not NULL, it stands in for `inputs`, and with `repeats_return` for `outputs` too. */
    struct hrr_remembered_call *repeated;
    bool repeats_return;
};

struct hrr_lane_reader {
    struct hrr_cursor cursor;
    struct hrr_lane_call call;
    /* What the lane said last. */
    uint64_t thread;
    int32_t device;
    uint64_t order;
    uint64_t ticks;
    struct hrr_remembered_call **slots; /* NULL until it remembers a call */
};

/* Replaces `call` with the next one. Its bytes run from the cursor's `keep` to its `offset`. */
bool hrr_lane_next(struct hrr_lane_reader *lane, bool *found, struct hrr_error *error);

void hrr_lane_reader_free(struct hrr_lane_reader *lane);

/* The call's encoded parameters, on entry and on return. */
struct hrr_value_bytes hrr_lane_inputs(const struct hrr_lane_reader *lane);
struct hrr_value_bytes hrr_lane_outputs(const struct hrr_lane_reader *lane);

static inline struct hrr_value_bytes hrr_lane_bytes(const struct hrr_lane_reader *lane,
                                                    struct hrr_encoded values)
{
    const struct hrr_cursor *cursor = &lane->cursor;

    return (struct hrr_value_bytes){
        hrr_cursor_bytes(cursor, values.size > 0 ? values.offset : cursor->keep), values.size};
}
