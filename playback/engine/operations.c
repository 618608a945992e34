#include "playback/engine/operations.h"

#include "model/graph/refusals.h"
#include "playback/engine/handles.h"
#include "playback/engine/lane.h"
#include "playback/engine/values/repeat.h"
#include "playback/options.h"

#include <stdlib.h>

bool hrr_operations_start(struct hrr_replay *replay, struct hrr_error *error)
{
    struct hrr_operations *operations = calloc(1, sizeof *operations);

    replay->operations = operations;
    if (!operations)
        return hrr_fail_memory(error);
    /* Tools run a graph node by node. */
    if (replay->tools) {
        operations->model.graphs.keep = hrr_graphs_copy_call;
        operations->model.graphs.release = free;
    }
    operations->meanings = hrr_meanings_load(replay->process, error);
    return operations->meanings != NULL;
}

static struct hrr_meaning meaning_of(const struct hrr_replay_call *call)
{
    return call->parent ? hrr_function_meaning(call->number, call->replay->recorded_release)
                        : call->replay->operations->meanings[call->recorded->api_index];
}

static void read_operation(const struct hrr_replay_call *call, struct hrr_operation *operation)
{
    struct hrr_repeat *repeat = call->repeat;

    if (repeat && repeat->has_operation) {
        *operation = repeat->operation;
        operation->recorded = call->recorded;
        operation->device = call->recorded->device;
        return;
    }

    struct hrr_meaning meaning = meaning_of(call);
    hrr_operation_of_record(operation, &meaning, call->recorded, &call->lane->caller);
    /* Reading these two depends on the thread's configuration, or changes it. */
    if (repeat && meaning.effect != HRR_EFFECT_CONFIGURE_LAUNCH &&
        !(meaning.traits & HRR_TRAIT_CONFIGURED)) {
        repeat->operation = *operation;
        repeat->has_operation = true;
    }
}

bool hrr_operations_enter(struct hrr_replay_call *call)
{
    struct hrr_operations *operations = call->replay->operations;
    struct hrr_operation *operation;
    struct hrr_error error;

    call->operation = &operations->none;
    if (!call->function->effect)
        return true;
    operation = hrr_replay_scratch(call, sizeof *operation);
    if (!operation)
        return false;
    read_operation(call, operation);
    call->operation = operation;
    if ((unsigned)operation->device < 64 && !(operations->used_devices >> operation->device & 1))
        operations->used_devices |= UINT64_C(1) << operation->device;
    if (call->function->effect == HRR_EFFECT_BEGIN_CAPTURE) {
        operations->captures_beginning++;
        operations->is_capturing = true;
    }
    /* A node's work is its graph's. */
    return call->parent || hrr_model_enter(&operations->model, operation, &error) ||
           hrr_replay_fail(call, &error);
}

bool hrr_operations_admit(struct hrr_replay_call *call)
{
    /* Without that option, replay stops at the first refusal. */
    const char *refused =
        call->replay->options->continue_on_error
            ? hrr_graphs_refused(&call->replay->operations->model.graphs, call->operation)
            : NULL;

    return !refused ||
           hrr_replay_refuse(
               call, "its graph is incomplete, since %s was refused: deal with that refusal first",
               refused);
}

/* Even a call with no effect may have been meant for a stream that is being captured. */
static void refuse(struct hrr_graphs *graphs, const struct hrr_replay_call *call)
{
    struct hrr_meaning meaning = meaning_of(call);
    struct hrr_operation operation;

    hrr_operation_of_record(&operation, &meaning, call->recorded, &call->lane->caller);
    if (!meaning.effect)
        hrr_operation_read(&operation);
    hrr_graphs_refuse(graphs, &operation);
}

/* This runtime may not be the recorded one. */
static bool is_capturing_now(const struct hrr_replay_call *call)
{
    int status = 0;

    HRR_HIP(hipStreamIsCapturing, hrr_call_stream(call), (void *)&status);
    return status != 0;
}

void hrr_operations_leave(struct hrr_replay_call *call)
{
    struct hrr_operations *operations = call->replay->operations;
    struct hrr_model *model = &operations->model;
    struct hrr_error error;

    if (call->parent)
        return;
    if (call->outcome == HRR_OUTCOME_REFUSED && call->recorded_status == HRR_HIP_SUCCESS)
        refuse(&model->graphs, call);
    if (call->operation == &operations->none)
        return;
    if (hrr_operation_failed_to_end_capture(call->operation))
        call->operation->is_still_capturing = is_capturing_now(call);
    if (!hrr_model_leave(model, call->operation, &error))
        hrr_replay_fail(call, &error);
    operations->captures_beginning -= call->function->effect == HRR_EFFECT_BEGIN_CAPTURE;
    atomic_store_explicit(&operations->is_capturing,
                          model->graphs.captures > 0 || operations->captures_beginning > 0,
                          memory_order_release);
}

void hrr_operations_end(struct hrr_replay_call *call)
{
    if (call->operation->order.follows.tickets)
        hrr_clock_free(&call->operation->order.follows);
}

void *hrr_call_stream(const struct hrr_replay_call *call)
{
    uint64_t live = 0;

    hrr_handles_find(call->replay->handles, HRR_HANDLE_STREAM, call->operation->stream, &live);
    return (void *)(uintptr_t)live;
}
