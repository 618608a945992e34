/*
 * A process as a series of steps that two runs of one program have in common: calls and payloads
 * without addresses, handles, times or anything else that depends on the machine.
 */
#pragma once

#include "archive/tool/command.h"
#include "archive/tool/places.h"
#include "common/hash.h"
#include "common/map.h"

struct hrr_steps_options {
    bool results_only; /* no calls and no uploads */
    bool host_results; /* false if timing decided which changes to host memory were the GPU's */
    uint64_t thread;   /* or HRR_ANY */
};

struct hrr_diff_step {
    const struct hrr_call *call; /* NULL at the end */
    /* For a payload's step. */
    const struct hrr_payload *payload;
    const char *name;
    bool is_result;
    /* Of all that is compared, but for a payload's bytes. */
    struct hrr_hash hash;
};

struct hrr_steps {
    struct hrr_steps_options options;
    struct hrr_reader *reader;
    struct hrr_meaning *meanings;
    struct hrr_places places;
    const struct hrr_call *call;
    struct hrr_buffer description;
    struct hrr_diff_step *queue; /* the steps of `call` */
    size_t queued, taken, capacity;
    /* Each thread numbers the objects that it meets, so other threads cannot disturb it. */
    struct hrr_map names;
    struct hrr_map name_counts; /* by thread */
    struct hrr_map releases;    /* by handle: how often one of its value was destroyed */
};

/* Close the steps even after a failure. */
bool hrr_steps_open(struct hrr_steps *steps, const struct hrr_process *process,
                    struct hrr_steps_options options, struct hrr_error *error);
void hrr_steps_close(struct hrr_steps *steps);

/* The step lasts until the next one. */
bool hrr_steps_next(struct hrr_steps *steps, struct hrr_diff_step *step, struct hrr_error *error);

/* A word of the present step's payload. A pointer into an allocation loses its address. */
uint64_t hrr_steps_neutral_word(const struct hrr_steps *steps, uint64_t word);
