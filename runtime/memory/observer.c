#include "runtime/memory/observer.h"

#include "runtime/readable.h"
#include "runtime/session.h"
#include "runtime/thread.h"

#include <stdlib.h>

void hrr_observer_lock(struct hrr_observer *observer)
{
    hrr_lock(&observer->lock);
}

void hrr_observer_unlock(struct hrr_observer *observer)
{
    const struct hrr_graphs *graphs = &observer->model.graphs;
    bool active = observer->transfers.count || observer->shadows.watched.count ||
                  observer->shadows.regions.exposed.count || observer->callbacks ||
                  graphs->capturing.count;
    atomic_store_explicit(&observer->active, active, memory_order_release);
    hrr_unlock(&observer->lock);
}

struct hrr_caller *hrr_this_caller(void)
{
    static HRR_THREAD_LOCAL struct hrr_caller caller;
    return &caller;
}

struct hrr_capture_observation *hrr_observation_of(struct hrr_capture_call *call)
{
    if (!call->observation)
        call->observation = calloc(1, sizeof *call->observation);
    if (!call->observation)
        hrr_capture_out_of_memory();
    return call->observation;
}

void hrr_observation_read(struct hrr_capture_observation *observation,
                          const struct hrr_capture_call *call)
{
    struct hrr_operation *operation = &observation->operation;
    operation->meaning = hrr_function_meaning(call->api, hrr_capture_release());
    operation->caller = hrr_this_caller();
    operation->caller->id = call->thread->identity;
    operation->arguments = call->arguments;
    /* The runtime has just read or written the arguments of a call that succeeded. */
    operation->readable = call->returned && call->succeeded ? NULL : hrr_capture_readable;
    operation->returned = call->returned;
    operation->failed = call->returned && !call->succeeded;
    operation->device = operation->memory_device = call->device;
    hrr_operation_read(operation);
}

void hrr_observation_enter(struct hrr_observer *observer,
                           struct hrr_capture_observation *observation)
{
    struct hrr_error error;
    if (!observation->holds_lock)
        hrr_observer_lock(observer);
    observation->holds_lock = observation->has_entered = true;
    if (!hrr_model_enter(&observer->model, &observation->operation, &error))
        hrr_capture_stop(&error);
}
