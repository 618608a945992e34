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
    bool local;
    bool returned;
    bool repeats_return; /* see `repeated` */
    bool ends_thread;
    uint64_t order; /* of its entry; for a local call, the last one that anybody had taken */
    uint64_t entry_ticks;
    struct hrr_encoded before, inputs, after, outputs;
    /* If not NULL, it stands in for `inputs`, and with `repeats_return` for `outputs` too. */
    struct hrr_remembered_call *repeated;
};

struct hrr_lane_reader {
    struct hrr_cursor cursor;
    struct hrr_lane_call call;
    /* What the lane said last: so the call's thread and device, and its return's order and ticks.
     */
    uint64_t thread; /* as the writer numbered it */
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

/* The call that a short entry repeats, or NULL if the entry is malformed. */
static inline struct hrr_remembered_call *hrr_lane_repeated_by(const struct hrr_lane_reader *lane,
                                                               uint32_t entry)
{
    struct hrr_remembered_call *repeated =
        lane->slots && lane->thread
            ? lane->slots[(entry >> HRR_SHORT_SLOT_SHIFT) % HRR_REPEAT_SLOTS]
            : NULL;

    return repeated && (repeated->local || entry & HRR_SHORT_ORDER_MASK) ? repeated : NULL;
}

static inline bool hrr_short_return_fits(const struct hrr_remembered_call *repeated, uint32_t word)
{
    return ((word & HRR_SHORT_ORDER_MASK) == 0) == repeated->local;
}

static inline void hrr_lane_repeat_entry(struct hrr_lane_reader *lane,
                                         struct hrr_remembered_call *repeated, uint32_t word)
{
    lane->order += word & HRR_SHORT_ORDER_MASK;
    lane->ticks += word >> HRR_SHORT_ENTRY_TICKS_SHIFT;
    lane->call.api = repeated->api;
    lane->call.local = repeated->local;
    lane->call.order = lane->order;
    lane->call.entry_ticks = lane->ticks;
    lane->call.repeated = repeated;
}

static inline void hrr_lane_repeat_return(struct hrr_lane_reader *lane, uint32_t word)
{
    lane->order += word & HRR_SHORT_ORDER_MASK;
    lane->ticks += word >> HRR_SHORT_RETURN_TICKS_SHIFT;
    lane->call.returned = lane->call.repeats_return = true;
}

/*
 * hrr_lane_next() for what most calls are: two sound short records, with more behind them in the
 * buffer. For anything else it returns false, and changes nothing.
 */
static inline __attribute__((always_inline)) bool hrr_lane_next_repeat(struct hrr_lane_reader *lane)
{
    struct hrr_cursor *cursor = &lane->cursor;
    size_t length = HRR_SHORT_SIZE + cursor->check_size;
    uint64_t offset = cursor->offset;

    if (cursor->verified - offset <= 2 * length)
        return false;

    const uint8_t *start = hrr_cursor_bytes(cursor, offset);
    uint32_t entry = hrr_u32_load(start), returned = hrr_u32_load(start + length);
    if ((entry & HRR_SHORT_KIND_MASK) != HRR_RECORD_SHORT_ENTRY ||
        (returned & HRR_SHORT_KIND_MASK) != HRR_RECORD_SHORT_RETURN)
        return false;

    struct hrr_remembered_call *repeated = hrr_lane_repeated_by(lane, entry);
    if (!repeated || !hrr_short_return_fits(repeated, returned))
        return false;
    lane->call.ends_thread = start[2 * length] == HRR_RECORD_THREAD_END;
    lane->call.before.size = lane->call.after.size = 0;
    hrr_lane_repeat_entry(lane, repeated, entry);
    hrr_lane_repeat_return(lane, returned);
    cursor->keep = offset;
    cursor->offset = offset + 2 * length;
    return true;
}
