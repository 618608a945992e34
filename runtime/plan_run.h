/* Carries out a plan. Inlined into dispatch.c, so that entries and returns have their own branches.
 */
#pragma once

#include "archive/encoder.h"
#include "generated/hrr_capture.h"
#include "runtime/plan.h"
#include "runtime/readable.h"
#include "runtime/walk.h"

enum {
    MOST_BYTES = HRR_MOST_STEPS * (1 + HRR_VARINT_MAX)
};

static inline uint64_t load_long(const char *memory)
{
    uint64_t value;

    memcpy(&value, memory, sizeof value);
    return value;
}

static inline uint32_t load_word(const char *memory)
{
    uint32_t value;

    memcpy(&value, memory, sizeof value);
    return value;
}

/* A step whose kind is HRR_STEP_MARK or lower. */
static inline uint8_t *store_value(uint8_t *to, struct hrr_step step, const char *base)
{
    const char *memory = base + step.offset;

    if (step.kind == HRR_STEP_WORD)
        return hrr_tag_store(to, step.tag, load_word(memory));
    if (step.kind == HRR_STEP_MARK)
        return hrr_tag_store(to, step.tag, 0);
    if (step.kind == HRR_STEP_SIGNED)
        return hrr_tag_store(to, step.tag, hrr_zigzag((int32_t)load_word(memory)));
    return hrr_tag_store(to, step.tag, load_long(memory));
}

static inline uint8_t *store_followed(uint8_t *to, const struct hrr_step *follow, uintptr_t pointer)
{
    const struct hrr_step *last = follow + follow->count;

    if (!hrr_is_readable((const void *)pointer, follow->size))
        return hrr_tag_store(to, pointer ? HRR_TAG_UNREADABLE : HRR_TAG_NULL, pointer);
    for (const struct hrr_step *step = follow + 1; step <= last; step++)
        to = store_value(to, *step, (const char *)pointer);
    return to;
}

/* Runs steps up to the first that needs more than a cursor, and returns that one. */
static inline const struct hrr_step *run_simple(struct hrr_capture_call *call,
                                                const struct hrr_step *step)
{
    struct hrr_encoder *encoder = call->encoder;
    const char *arguments = call->arguments;
    uint8_t *to = encoder->data + encoder->size;

    for (; step->kind <= HRR_STEP_STATUS; step++) {
        if (step->kind <= HRR_STEP_MARK) {
            to = store_value(to, *step, arguments);
        } else if (step->kind == HRR_STEP_STATUS) {
            to = hrr_tag_store(to, HRR_TAG_ENUM, hrr_zigzag(call->result->status));
        } else if (step->kind == HRR_STEP_PLACE) {
            to = hrr_tag_store(
                to, load_long(arguments + step->offset) ? HRR_TAG_ABSENT : HRR_TAG_NULL, 0);
        } else {
            to = store_followed(to, step, load_long(arguments + step->offset));
            step += step->count;
        }
    }
    encoder->size = (size_t)(to - encoder->data);
    return step;
}

static inline void run_codec(struct hrr_capture_call *call, uint32_t index)
{
    struct hrr_slot slot = hrr_walk_slot(call, index);

    hrr_capture_codecs[slot.field->type->kind](call, &slot);
}

/* Writes the values that the steps give to `call->encoder`. */
static inline void hrr_plan_run(struct hrr_capture_call *call, const struct hrr_step *steps)
{
    for (const struct hrr_step *step = steps; hrr_encoder_reserve(call->encoder, MOST_BYTES);
         step++) {
        step = run_simple(call, step);
        if (step->kind == HRR_STEP_STOP)
            return;
        if (step->kind == HRR_STEP_CODEC)
            run_codec(call, step->offset);
        else if (step->kind == HRR_STEP_WALK)
            hrr_walk_parameter(call, step->offset);
        else if (step->kind == HRR_STEP_ROOM)
            hrr_walk_measure_room(call, step->offset);
        else
            hrr_walk_result(call);
    }
}
