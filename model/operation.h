/*
 * What one call does, whichever function it is. An operation is read from a call's native
 * arguments in capture and from its recorded values elsewhere, and is the same either way.
 */
#pragma once

#include "model/api/leaves.h"
#include "model/clock.h"
#include "model/meaning.h"

/* Stream handles that mean the same in every process. 0 stands for the legacy stream. */
#define HRR_STREAM_LEGACY 1
#define HRR_STREAM_PER_THREAD 2

enum hrr_work_kind {
    HRR_WORK_EMPTY,
    HRR_WORK_KERNEL,
    HRR_WORK_COPY,
    HRR_WORK_FILL,
    HRR_WORK_HOST,
    HRR_WORK_RECORD_EVENT,
    HRR_WORK_WAIT_EVENT,
    HRR_WORK_ALLOCATE,
    HRR_WORK_FREE,
    HRR_WORK_GRAPH,
    HRR_WORK_OTHER,
};

struct hrr_geometry {
    uint64_t work_items[3]; /* need not be multiples of the block's sides */
    uint32_t block[3];
    bool is_cooperative;
    uint64_t shared_bytes;
};

/* One of the program's threads. Its owner sets `id`, and zeroes the rest. */
struct hrr_caller {
    uint32_t id;
    /* What it has configured for a launch that takes neither. */
    uint64_t stream;
    struct hrr_geometry geometry;
};

/* Where the model has put an operation among the others. */
struct hrr_order {
    bool captured;            /* its stream is building a graph, so nothing runs */
    struct hrr_clock follows; /* the work that it waits for, or that its own work comes after */
    struct hrr_ticket ticket; /* of its own work, once it has returned; else zeros */
};

struct hrr_operation {
    /* The call, which its owner fills in: either `recorded`, or `arguments` and what follows. */
    struct hrr_meaning meaning;
    struct hrr_caller *caller;
    const struct hrr_call *recorded;
    void *arguments;
    hrr_readable *readable;
    bool returned;
    bool failed;
    bool is_still_capturing; /* see hrr_operation_failed_to_end_capture() */
    int device;
    int memory_device; /* that holds what a release or a blocking download waits for */

    /* What hrr_operation_read() finds. A handle or address is 0 if the call has none. */
    bool names_stream, names_graph, names_exec;
    bool waits; /* on success, `order.follows` and its own work are over */
    uint64_t stream;
    uint64_t context; /* the execution context on whose streams it acts, or that gets its new one */
    uint64_t event;
    uint64_t flags;
    uint64_t address, size, pitch;
    uint64_t symbol; /* the id of a recorded variable, or its host symbol */
    uint64_t kernel; /* the id of a recorded kernel */
    uint64_t graph, original, exec, node, child;
    enum hrr_work_kind kind; /* of the work that it queues, or of the node that it adds or sets */
    struct hrr_geometry geometry;

    struct hrr_order order;
};

/* Reads the arguments: the inputs, and once the call has returned, the outputs too. */
void hrr_operation_read(struct hrr_operation *operation);

/* Makes and reads the operation of a recorded call. One that never returned counts as failed. */
void hrr_operation_of_record(struct hrr_operation *operation, const struct hrr_meaning *meaning,
                             const struct hrr_call *call, struct hrr_caller *caller);

/* All that capture needs of a call that configures a launch, at less cost than an operation. */
void hrr_caller_configure(struct hrr_caller *caller, const struct hrr_signature *signature,
                          void *arguments);

static inline bool hrr_operation_is_work(const struct hrr_operation *operation)
{
    return hrr_effect_is_work(operation->meaning.effect);
}

static inline bool hrr_operation_runs_kernels(const struct hrr_operation *operation)
{
    return hrr_effect_runs_kernels(operation->meaning.effect);
}

/*
 * Some such failures end the capture all the same, and releases differ on which. An owner that has
 * a runtime asks it, and sets `is_still_capturing` before the operation leaves the model.
 */
static inline bool hrr_operation_failed_to_end_capture(const struct hrr_operation *operation)
{
    return operation->meaning.effect == HRR_EFFECT_END_CAPTURE && operation->failed &&
           operation->order.captured;
}

struct hrr_numbers {
    uint64_t *items; /* for free() */
    size_t count, capacity;
};

bool hrr_numbers_add(struct hrr_numbers *numbers, uint64_t number);

/* Adds the handles in the list that has `role`. False without memory. */
bool hrr_operation_list(const struct hrr_operation *operation, unsigned role,
                        struct hrr_numbers *handles);

/* Such as "kernel". */
const char *hrr_work_kind_name(enum hrr_work_kind kind);
