#include "archive/encoder.h"
#include "runtime/plan.h"
#include "runtime/readable.h"
#include "runtime/walk.h"

enum { MOST_BYTES = HRR_MOST_STEPS * (1 + HRR_VARINT_MAX) };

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

/* Runs steps up to the first that needs the walker, or the stop, and returns that one. */
static inline const struct hrr_step *run_simple(struct hrr_capture_call *call,
                                                const struct hrr_step *step)
{
    struct hrr_encoder *encoder = call->encoder;
    const char *bases[HRR_BASE_COUNT] = {call->arguments, (const char *)call->result};
    uint8_t *to = encoder->data + encoder->size;

    for (;; step++) {
        const char *memory = bases[step->base] + step->offset;

        if (step->kind == HRR_STEP_WORD) {
            to = hrr_tag_store(to, step->tag, load_word(memory));
        } else if (step->kind == HRR_STEP_MARK) {
            to = hrr_tag_store(to, step->tag, 0);
        } else if (step->kind == HRR_STEP_SIGNED) {
            to = hrr_tag_store(to, step->tag, hrr_zigzag((int32_t)load_word(memory)));
        } else if (step->kind == HRR_STEP_LONG) {
            to = hrr_tag_store(to, step->tag, load_long(memory));
        } else if (step->kind == HRR_STEP_PLACE) {
            to = hrr_tag_store(to, load_long(memory) ? HRR_TAG_ABSENT : HRR_TAG_NULL, 0);
        } else if (step->kind == HRR_STEP_FOLLOW) {
            uintptr_t pointer = load_long(memory);

            bases[HRR_BASE_FOLLOWED] = (const char *)pointer;
            if (!hrr_is_readable((const void *)pointer, step->size)) {
                to = hrr_tag_store(to, pointer ? HRR_TAG_UNREADABLE : HRR_TAG_NULL, pointer);
                step += step->count;
            }
        } else {
            encoder->size = (size_t)(to - encoder->data);
            return step;
        }
    }
}

void hrr_plan_run(struct hrr_capture_call *call, const struct hrr_step *steps)
{
    for (const struct hrr_step *step = steps; hrr_encoder_reserve(call->encoder, MOST_BYTES);
         step++) {
        step = run_simple(call, step);
        if (step->kind == HRR_STEP_STOP)
            return;
        if (step->kind == HRR_STEP_WALK)
            hrr_walk_parameter(call, step->offset);
        else if (step->kind == HRR_STEP_ROOM)
            hrr_walk_measure_room(call, step->offset);
        else
            hrr_walk_result(call);
    }
}
