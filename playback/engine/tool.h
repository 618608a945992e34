/*
 * Tools observe a replay. The engine knows none of them: it tells each what happens, in the order
 * of playback/tools/tools.def. With no tool, the replay's `tools` is NULL and nothing is told.
 *
 * A handler that returns false has reported why, and the later tools do not hear of the event.
 * Calls overlap as they did in the recording, so state that INVOKE or a GPU thread touches needs a
 * lock, or `is_serial`.
 */
#pragma once

#include "common/memory_check.h"
#include "model/api/copy.h"
#include "playback/engine/call.h"
#include "playback/engine/memory/origin.h"
#include "playback/options.h"

#include <pthread.h>

enum hrr_event_kind {
    HRR_ON_START,         /* HIP, memory and code are ready, and no call has been made */
    HRR_ON_PAUSE,         /* the calls before `pause_at` are over, and no later one has begun */
    HRR_ON_BEFORE_CALL,   /* INVOKE */
    HRR_ON_PLAN_LAUNCH,   /* a kernel is to run: a tool may add to the launch's `needs` */
    HRR_ON_BEFORE_RUN,    /* it is about to be queued, for the first time or again */
    HRR_ON_QUEUED,        /* the runtime has been asked to queue it */
    HRR_ON_LAUNCHED,      /* its needs are met: it has finished, if a tool needed that */
    HRR_ON_LAUNCH_FAILED, /* in place of that, or after a tool has failed in it */
    HRR_ON_WHOLE_GRAPH,   /* a graph cannot run node by node, for `reason` */
    HRR_ON_COPY,          /* INVOKE: the call has queued this `copy` or fill, at live addresses */
    HRR_ON_AFTER_CALL,    /* INVOKE, once the call has been made */
    HRR_ON_ALLOCATE,      /* COMPARE: kernels can now reach `allocation`, at its `live` address */
    HRR_ON_RELEASE,    /* COMPARE. Work that was queued before a stream's release may still run */
    HRR_ON_HOST_WRITE, /* the recorded CPU had changed the byte at `address` by this call */
    HRR_ON_RETURN,     /* COMPARE, last, whatever became of the call */
    HRR_ON_ACCESS,     /* on a GPU thread, as are the next three: a kernel's `transfer` */
    HRR_ON_FINDING,    /* one of the `gpu_checks` has a `finding` */
    HRR_ON_FAULT,      /* the process will abort. A tool may say where `allocation` came from */
    HRR_ON_FAULT_TEXT, /* a tool may add to that fault's `message` */
    HRR_ON_FINISH,     /* the last call is over */
    HRR_EVENT_KINDS,
};

/* What does not apply to a kind of event is NULL. */
struct hrr_event {
    void *state; /* the tool's own */
    struct hrr_replay *replay;
    struct hrr_replay_call *call;
    struct hrr_launch *launch;
    struct hrr_allocation_origin *allocation;
    const struct hrr_gpu_fault *fault;
    struct hrr_message *message;
    const struct hrr_copy *copy;
    uint64_t address;
    uint64_t index; /* calls before this one found the old byte at that address */
    const struct hrr_gpu_transfer *transfer;
    const struct hrr_gpu_finding *finding;
    const char *reason;
};

/* What the engine does for a launch. Each level includes those before it. */
enum hrr_launch_need {
    HRR_NEED_NOTHING,
    HRR_NEED_SETTLING, /* wait until it has finished, or is waiting for a later call */
    HRR_NEED_WAIT,     /* wait until it has finished */
    HRR_NEED_CHANGES,  /* run it alone, and take a snapshot of what it writes */
    HRR_NEED_INPUTS,   /* and of what it only reads */
};

struct hrr_tool {
    bool (*is_wanted)(const struct hrr_replay *replay);
    size_t state_size;          /* it starts as zeros, which suits a mutex too */
    bool is_serial;             /* its handlers run one at a time, so none may wait for the GPU */
    enum hrr_launch_need needs; /* for every launch */
    unsigned gpu_checks;        /* of enum hrr_gpu_check. Hardware has none */
    bool (*on[HRR_EVENT_KINDS])(const struct hrr_event *event);
};

/* The tools that this replay uses. */
struct hrr_tools {
    enum hrr_launch_need needs;
    unsigned gpu_checks;
    size_t count;
    struct {
        const struct hrr_tool *tool;
        void *state;
        pthread_mutex_t lock;
    } items[];
};

/* Sets `replay->tools` to those that are wanted. False without memory. */
bool hrr_tools_choose(struct hrr_replay *replay, const struct hrr_tool *const *all, size_t count);

/* An event with a `call` needs no `replay`. */
bool hrr_tools_notify(enum hrr_event_kind kind, struct hrr_event event);

/* Reports an error that belongs to no call. Returns false. */
#define HRR_TOOL_FAIL(event, ...)                                                                  \
    (hrr_report_note((event)->replay->report, HRR_SECTION_ERROR, __VA_ARGS__), false)

static inline bool hrr_tool_fail_memory(const struct hrr_event *event)
{
    return HRR_TOOL_FAIL(event, "out of memory");
}
