/*
 * Most parameters are numbers, small structs of them, or pointers to those, and walking their
 * descriptions costs more than all the rest of recording. So at a function's first call, the walk
 * is flattened into steps. What is not that simple is still left to runtime/walk.h.
 */
#pragma once

#include "generated/hrr_api.h"
#include "runtime/call.h"

/* Offsets count from the arguments, unless a step says otherwise. */
enum hrr_step_kind {
    HRR_STEP_WORD,   /* `tag` with the unsigned 32 bits at `offset` */
    HRR_STEP_LONG,   /* the same with 64 bits */
    HRR_STEP_SIGNED, /* the same with 32 signed bits */
    HRR_STEP_MARK,   /* `tag` alone */
    HRR_STEP_PLACE,  /* an output on entry: absent, or null if the pointer at `offset` is */
    HRR_STEP_FOLLOW, /* the next `count` steps read the `size` bytes behind that pointer */
    HRR_STEP_STATUS, /* the result, an enum */
    HRR_STEP_RESULT, /* any other result, by its description */
    HRR_STEP_WALK,   /* parameter `offset`, by its description */
    HRR_STEP_CODEC,  /* parameter `offset`, by its codec */
    HRR_STEP_ROOM,   /* notes how many elements parameter `offset` has room for */
    HRR_STEP_STOP,
};

struct hrr_step {
    uint8_t kind;
    uint8_t tag;
    uint16_t offset;
    uint16_t count;
    uint16_t size;
};

enum {
    HRR_MOST_STEPS = 128
};

/* Each list ends with HRR_STEP_STOP. */
struct hrr_plan {
    const struct hrr_signature *signature;
    const struct hrr_step *on_entry;
    const struct hrr_step *on_success;
    const struct hrr_step *on_failure;
};

extern const struct hrr_plan *_Atomic hrr_plans[HRR_API_COUNT];

const struct hrr_plan *hrr_plan_make(const struct hrr_capture_call *call);

/* The plan for the call's signature. NULL without memory. */
static inline const struct hrr_plan *hrr_plan_of(const struct hrr_capture_call *call)
{
    const struct hrr_plan *plan = hrr_plans[call->api];

    return plan && plan->signature == call->signature ? plan : hrr_plan_make(call);
}
