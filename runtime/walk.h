/* Records arguments by their descriptions, to `call->encoder`. */
#pragma once

#include "archive/encoder.h"
#include "model/api/slot.h"
#include "runtime/call.h"
#include "runtime/readable.h"

/* No list or text in a call's arguments is longer. A count beyond it is a mistake. */
#define HRR_WALK_LIMIT ((size_t)16 << 20)

static inline struct hrr_slot hrr_walk_slot(const struct hrr_capture_call *call, uint32_t index)
{
    const struct hrr_type *arguments = call->signature->arguments;

    return hrr_slot_of(arguments, call->arguments, &arguments->fields[index]);
}

void hrr_walk_parameter(struct hrr_capture_call *call, uint32_t index);
void hrr_walk_result(struct hrr_capture_call *call);

/* On entry: notes the count of an output, which on return can hold no more. */
void hrr_walk_measure_room(struct hrr_capture_call *call, uint32_t index);

/* For codecs: one value of `type`, from memory that is readable. */
void hrr_walk_value(struct hrr_capture_call *call, const struct hrr_type *type, void *memory);

/*
 * For codecs: whether `pointer` leads to `count` readable items. If it does not, this has put the
 * null or the unreadable value that stands for them.
 */
static inline bool hrr_walk_follow(struct hrr_capture_call *call, const void *pointer,
                                   uint64_t count, size_t item_size)
{
    bool readable = pointer && count <= HRR_WALK_LIMIT && count * item_size <= HRR_WALK_LIMIT &&
                    hrr_is_readable(pointer, count * item_size);

    if (!readable)
        hrr_put_tag(call->encoder, pointer ? HRR_TAG_UNREADABLE : HRR_TAG_NULL, (uintptr_t)pointer);
    return readable;
}
