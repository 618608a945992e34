/* What this build's manifest says about recorded calls. It needs no HIP runtime. */
#pragma once

#include "common/api.h"
#include "common/error.h"
#include "generated/hrr_api.h"

#include <hrr/archive.h>

struct hrr_meaning {
    /* All NULL for a function that this build does not know. */
    const struct hrr_function *function;
    const struct hrr_signature *signature; /* in the layouts of the recorded release */
    const struct hrr_release *release;
    unsigned effect;
    uint32_t traits;
};

static inline bool hrr_effect_runs_kernels(unsigned effect)
{
    return effect == HRR_EFFECT_LAUNCH || effect == HRR_EFFECT_LAUNCH_GRAPH;
}

/* Whether it has a stream run something, unless that stream is being captured. */
static inline bool hrr_effect_is_work(unsigned effect)
{
    return hrr_effect_runs_kernels(effect) || effect == HRR_EFFECT_COPY ||
           effect == HRR_EFFECT_FILL || effect == HRR_EFFECT_WRITE_VALUE ||
           effect == HRR_EFFECT_WAIT_VALUE || effect == HRR_EFFECT_BATCH_VALUES ||
           effect == HRR_EFFECT_CALL_HOST;
}

struct hrr_meaning hrr_function_meaning(unsigned function, const struct hrr_release *release);

/* The layouts with which a process was recorded, or else the newest. */
const struct hrr_release *hrr_recorded_release(const struct hrr_process *process);

/* An array by `api_index`, for free(). */
struct hrr_meaning *hrr_meanings_load(const struct hrr_process *process, struct hrr_error *error);

/* The recorded input that has a role, or NULL. */
const struct hrr_value *hrr_meaning_input(const struct hrr_meaning *meaning,
                                          const struct hrr_call *call, unsigned role);

/* Whether it returned hipSuccess, or returned and has no status. */
bool hrr_call_succeeded(const struct hrr_call *call);

/* The id of the first kernel among the inputs, at any depth, or 0. */
uint64_t hrr_call_kernel(const struct hrr_call *call);
