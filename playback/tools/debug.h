/*
 * The options that look into a replay: --check-memory, --sync-after-launch, --sync-after-event,
 * --hash-launches, --trace-kernels, --timing, --repeat, --isolate, and --replace-kernel in an
 * isolated archive. With none of them, the replay's `debug` stays NULL, and nothing here but
 * hrr_debug_start is called.
 */
#pragma once

#include "common/buffer.h"
#include "common/memory_check.h"
#include "playback/engine/call.h"

struct hrr_debug;

/* Sets `replay->debug`. HIP, memory and code are ready, and no call has been made yet. */
bool hrr_debug_start(struct hrr_replay *replay, struct hrr_error *error);

/* Takes the place of hrr_replay_perform, with the same result. */
bool hrr_debug_invoke(struct hrr_replay_call *call);

/* The call has been compared. Calls come here one at a time, in the order of their returns. */
void hrr_debug_returned(struct hrr_replay_call *call);

/* The last call is over. Reports the timings, and an --isolate that was never reached. */
void hrr_debug_finish(struct hrr_replay *replay);

/* What the debugger knows about a fault of the software GPU. */
struct hrr_fault_origin {
    uint64_t index; /* of the launch, or HRR_NO_CALL */
    uint64_t node;  /* within that graph launch, or HRR_NO_NODE */
    /* The call that made the nearest allocation, even a freed one. The name is NULL if unknown. */
    uint64_t allocation_index;
    const char *allocation_api;
    /* "FILE:LINE", or "" if the archive kept no debug information. */
    char source[512];
};

/* Runs on a GPU thread just before the process aborts, and finishes an --isolate in progress. */
void hrr_debug_fault(struct hrr_replay *replay, const struct hrr_gpu_fault *fault,
                     struct hrr_fault_origin *origin);
