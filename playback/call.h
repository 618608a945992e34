/*
 * One call being replayed, as hooks, codecs and observers see it.
 *
 * A call goes through three phases on its recorded thread's own worker thread. Calls of different
 * threads run at the same time, so state that they share needs a lock.
 *
 * A function that takes a call and returns bool returns false only once it has reported why,
 * through hrr_replay_refuse or hrr_replay_fail. Its caller then gives the call up.
 */
#pragma once

#include "common/api.h"
#include "common/error.h"
#include "playback/report.h"

#include <hrr/value.h>

/* One recorded process being replayed. It outlives every call, and these fields never change. */
struct hrr_replay {
    const struct hrr_replay_options *options;
    struct hrr_process *process; /* the recording: notes and payloads */
    struct hrr_report *report;
    const struct hrr_release *release;          /* the layouts of the loaded runtime */
    const struct hrr_release *recorded_release; /* those of the recorded one */
    bool same_runtime;                          /* both have one major and minor version */
    bool same_devices;                          /* of the same kinds as the recorded ones */
    int device_count;
    struct hrr_handles *handles;
    struct hrr_code *code;
    struct hrr_graphs *graphs;
    struct hrr_replay_memory *memory;
};

enum hrr_replay_phase {
    HRR_PHASE_REBUILD, /* native arguments are made from the recorded inputs */
    HRR_PHASE_INVOKE,
    HRR_PHASE_COMPARE, /* outputs are bound, or compared with the recorded ones */
};

struct hrr_replay_call {
    struct hrr_replay *replay;
    const struct hrr_call *recorded;
    unsigned number; /* HRR_API_..., possibly an alias: `function->base` is the plain form */
    const struct hrr_function *function;
    const struct hrr_signature *signature; /* in the loaded release */
    void *arguments;                       /* the function's `struct hrr_args_NAME` */
    union hrr_result result;
    enum hrr_replay_phase phase;
    /* The hipError_t that the recording saw; 0 if it returns none, or was in flight. */
    int32_t recorded_status;
    void *memory_state; /* for playback/memory/ to keep from phase to phase; starts NULL */
    struct hrr_scratch *scratch;
};

/* Calls the runtime's function with `arguments`, and sets `result`. It may be repeated. */
void hrr_replay_invoke(struct hrr_replay_call *call);

/* Zeroed storage, aligned for any type, that lasts until the call is over. NULL is reported. */
void *hrr_replay_scratch(struct hrr_replay_call *call, size_t size);

/* Reads a whole payload into `bytes`, which has room for it. Damage is reported. */
bool hrr_replay_read_payload(struct hrr_replay_call *call, const struct hrr_payload *payload,
                             void *bytes);

/* The call cannot be replayed, for this reason. Returns false. */
bool hrr_replay_refuse(struct hrr_replay_call *call, const char *format, ...) HRR_PRINTF(2, 3);

/* Replay itself cannot go on: a damaged archive, or no memory. Returns false. */
bool hrr_replay_fail(struct hrr_replay_call *call, const struct hrr_error *error);

/* Adds a finding about this call to the report. See playback/report.h for the sections. */
void hrr_replay_note(struct hrr_replay_call *call, enum hrr_section section, const char *format,
                     ...) HRR_PRINTF(3, 4);
