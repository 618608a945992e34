/* Takes each recorded call through the model, whatever becomes of it in this replay. */
#pragma once

#include "model/model.h"
#include "playback/engine/call.h"

struct hrr_operations {
    struct hrr_model model; /* for the thread that has the turn */
    struct hrr_meaning *meanings;
    struct hrr_operation none;   /* stands for every call that has no effect */
    struct hrr_clock forgotten;  /* pending launches that have left the progress's ring */
    unsigned captures_beginning; /* the runtime knows of these before the model does */
    /* Any thread may read these. */
    atomic_bool is_capturing;
    _Atomic uint64_t used_devices;     /* a bit for each */
    _Atomic uint64_t least_dispatches; /* the kernels that the runtime is known to owe */
    _Atomic uint64_t least_work_items;
};

/* Sets `replay->operations`, once the tools are chosen. */
bool hrr_operations_start(struct hrr_replay *replay, struct hrr_error *error);

/* REBUILD, first: sets `call->operation`. */
bool hrr_operations_enter(struct hrr_replay_call *call);

/* REBUILD: refuses a call that would use a graph of which a part was refused. */
bool hrr_operations_admit(struct hrr_replay_call *call);

/* COMPARE, first: gives the call's work its ticket, and notes what a wait shows to be over. */
void hrr_operations_leave(struct hrr_replay_call *call);

/* COMPARE, last. */
void hrr_operations_end(struct hrr_replay_call *call);

/* The live stream that takes a call's work. */
void *hrr_call_stream(const struct hrr_replay_call *call);
