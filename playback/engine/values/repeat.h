/*
 * What replay keeps of a call that its thread makes again and again with the same values, so that
 * it need not work them out again. Only the thread itself uses its repeats.
 *
 * A parameter is plain if it is made of numbers and handles, or points to one such value. Its
 * native form then depends on nothing but the recorded value and the handles that are bound. So a
 * repeat keeps an image of the plain parameters, which holds until a handle is bound anew or
 * released.
 */
#pragma once

#include "playback/engine/call.h"

#include <stdalign.h>

enum {
    HRR_REPEAT_IMAGE_SIZE = 96,
    HRR_REPEATS = 2048,
};

/* A function's arguments, followed by what its plain pointers point to. */
union hrr_repeat_image {
    alignas(16) uint8_t bytes[HRR_REPEAT_IMAGE_SIZE];
    uint32_t words[HRR_REPEAT_IMAGE_SIZE / sizeof(uint32_t)];
};

struct hrr_repeat {
    uint64_t number;     /* the recorded calls' `repeat` */
    uint64_t generation; /* of the handles */
    bool has_operation;
    bool has_image;
    /* The call changes nothing that replay follows, and has matched its recording with `after`. */
    bool is_routine;
    uint8_t first_word, end_word; /* of the image: what the pointers point to */
    union hrr_repeat_image live;  /* the others' pointers lead into this one */
    union hrr_repeat_image before;
    union hrr_repeat_image after;
    struct hrr_replay_call call; /* as it was after REBUILD, if it is routine */
    struct hrr_caller caller;    /* as that call left its thread */
    struct hrr_operation operation;
};

/* A null table is empty. */
struct hrr_repeat_table {
    struct hrr_repeat *slots[HRR_REPEATS];
};

void hrr_repeat_table_free(struct hrr_repeat_table *repeats);

/* NULL if nothing is kept of this call, or if that no longer holds. */
static inline struct hrr_repeat *hrr_repeat_table_find(const struct hrr_repeat_table *repeats,
                                                       const struct hrr_call *recorded,
                                                       uint64_t generation)
{
    struct hrr_repeat *repeat = repeats ? repeats->slots[recorded->repeat % HRR_REPEATS] : NULL;

    return repeat && repeat->number == recorded->repeat && repeat->generation == generation ? repeat
                                                                                            : NULL;
}

/* The same, but it starts an empty one. NULL for a call that is no repeat, and without memory. */
struct hrr_repeat *hrr_repeat_table_take(struct hrr_repeat_table **repeats,
                                         const struct hrr_call *recorded, uint64_t generation);

/* A bit for each parameter that is plain, and has room in an image. */
uint32_t hrr_repeat_plain_parameters(const struct hrr_type *parameters);

/* Makes `before` of `arguments`, in which the plain parameters alone have been rebuilt. */
void hrr_repeat_take_image(struct hrr_repeat *repeat, const struct hrr_type *parameters,
                           const void *arguments);
