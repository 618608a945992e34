/*
 * One call being replayed, as hooks, codecs and tools see it.
 *
 * A call goes through three phases on its recorded thread's own worker thread. REBUILD and COMPARE
 * take turns, in the order of the recorded entries and returns, so they must never wait for a later
 * call. INVOKE runs beside the calls that it overlapped, so state that it touches needs a lock.
 *
 * A function that takes a call and returns bool returns false only once it has reported why,
 * through hrr_replay_refuse or hrr_replay_fail. Its caller then gives the call up.
 */
#pragma once

#include "common/api.h"
#include "common/arena.h"
#include "common/error.h"
#include "model/operation.h"
#include "playback/progress.h"
#include "playback/report.h"

#include <hrr/value.h>

/* One recorded process being replayed. It outlives every call, and these fields never change. */
struct hrr_replay {
    const struct hrr_replay_options *options;
    struct hrr_archive *archive;
    struct hrr_process *process; /* the recording: notes and payloads */
    struct hrr_report *report;
    const struct hrr_release *release;          /* the layouts of the loaded runtime */
    const struct hrr_release *recorded_release; /* those of the recorded one */
    bool same_runtime;                          /* both have one major and minor version */
    bool same_devices;                          /* of the same kinds as the recorded ones */
    const struct hrr_memory_check *softgpu;     /* its bridge, or NULL on hardware */
    _Atomic bool met_pageable; /* a kernel was given what may be memory from malloc */
    bool maps_devices;         /* then the recorded ones all seem to be there */
    int device_count;
    int recorded_device_count;
    const struct hrr_target *targets; /* of each device */
    const uint64_t *uses_end; /* by HRR_API_...: one more than its last call's index, or 0 */
    struct hrr_progress *progress;
    struct hrr_ranks *ranks;  /* NULL unless other processes are replayed at the same time */
    struct hrr_api_use *apis; /* by the recorded `api_index` */
    struct hrr_handles *handles;
    struct hrr_code *code;
    struct hrr_operations *operations;
    struct hrr_replay_memory *memory;
    struct hrr_tools *tools;           /* NULL if no option asks for one */
    struct hrr_running *running;       /* the launches that are tracked for them */
    struct hrr_globals_cache *globals; /* of their kernels */
    uint64_t pause_at;      /* the index of a call, which a tool may set at the start; 0 for none */
    bool drains_after_stop; /* a tool has stopped it, and queued work is still to finish */
    struct hrr_arena retained; /* arguments that the runtime holds on to */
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
    struct hrr_operation *operation; /* as recorded: its handles and addresses are not live */
    enum hrr_replay_phase phase;
    bool keeps_turn; /* REBUILD asks that no other call start until this one has been made */
    enum hrr_outcome outcome; /* so far */
    /* The hipError_t that the recording saw; 0 if it returns none, or was in flight. */
    int32_t recorded_status;
    uint64_t kernel; /* the id of the kernel that its arguments name, once rebuilt; else 0 */
    uint64_t node;   /* for a call that stands for a node of a graph launch; else HRR_NO_NODE */
    struct hrr_memory_call *memory; /* NULL until memory has something to remember of it */
    struct hrr_held_image *image;   /* the code that it loads, or NULL */
    struct hrr_repeat *repeat;      /* what is kept of earlier calls with its values, or NULL */
    struct hrr_lane *lane;          /* its thread */
    const struct hrr_replay_call *parent; /* the call within which it is made, or NULL */
};

/* Where findings place it: a node has its graph launch's index. */
static inline struct hrr_position hrr_replay_position(const struct hrr_replay_call *call)
{
    return (struct hrr_position){(call->parent ? call->parent : call)->recorded->index, call->node};
}

/* Calls the runtime's function with `arguments`, and sets `result`. It may be repeated. */
void hrr_replay_invoke(struct hrr_replay_call *call);

/* Zeroed storage, aligned for any type, that lasts until the call is over. NULL is reported. */
void *hrr_replay_scratch(struct hrr_replay_call *call, size_t size);

/* The same for what `field` points to, but for good if the runtime keeps it. Only in REBUILD. */
void *hrr_replay_storage(struct hrr_replay_call *call, const struct hrr_field *field, size_t size);

/* Reads a whole payload into `bytes`, which has room for it. Damage is reported. */
bool hrr_replay_read_payload(struct hrr_replay_call *call, const struct hrr_payload *payload,
                             void *bytes);

/*
 * The call cannot be replayed, for this reason. One that failed in the recording had no effect, so
 * it is only skipped. Returns false.
 */
bool hrr_replay_refuse(struct hrr_replay_call *call, const char *format, ...) HRR_PRINTF(2, 3);

/* Replay itself cannot go on: a damaged archive, or no memory. Returns false. */
bool hrr_replay_fail(struct hrr_replay_call *call, const struct hrr_error *error);

/* Adds a finding about this call to the report. See playback/finding.h for the sections. */
void hrr_replay_note(struct hrr_replay_call *call, enum hrr_section section, const char *format,
                     ...) HRR_PRINTF(3, 4);

/* The same with facts for programs to read. */
void hrr_replay_add(struct hrr_replay_call *call, enum hrr_section section, const char *text,
                    const struct hrr_detail *details, size_t detail_count);

/* hrr_replay_fail() for an allocation that failed. */
bool hrr_replay_fail_memory(struct hrr_replay_call *call);

/* The recorded value of the parameter that has `role`: its output if it is one. NULL for none. */
const struct hrr_value *hrr_replay_recorded(const struct hrr_replay_call *call, unsigned role);
