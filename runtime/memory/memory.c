#include "runtime/memory/memory.h"

#include "archive/encoder.h"
#include "generated/hrr_api.h"
#include "model/api/hip_flags.h"
#include "model/api/leaves.h"
#include "model/api/slot.h"
#include "runtime/memory/allocations.h"
#include "runtime/memory/work.h"
#include "runtime/readable.h"
#include "runtime/thread.h"

#include <stdlib.h>

static struct hrr_observer observer = {.lock = HRR_LOCK_INIT};

/* A child's archive knows nothing of this, and another thread may have held the lock. */
static void forget_parent(void)
{
    memset(&observer, 0, sizeof observer);
    hrr_lock_reset(&observer.lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parent);
}

void hrr_capture_memory_argument(struct hrr_capture_call *call, const void *data, size_t size)
{
    if (atomic_load_explicit(&observer.host.regions.host_span, memory_order_relaxed))
        hrr_observe_argument(&observer, call, data, size);
}

/* Whoever holds an IPC handle can open the memory, so only its hash is stored. */
static void attach_token(struct hrr_capture_call *call)
{
    struct hrr_slot slot =
        hrr_slot_by_role(call->signature->arguments, call->arguments, HRR_ROLE_TOKEN);
    size_t size;
    const void *token = hrr_slot_object(&slot, hrr_capture_readable, &size);
    if (!token)
        return;
    struct hrr_hash hash = hrr_hash_bytes(token, size);
    hrr_put_bytes(hrr_capture_attach(call, "token"), &hash, sizeof hash);
}

void hrr_capture_memory_before(struct hrr_capture_call *call)
{
    switch (call->function->effect) {
    case HRR_EFFECT_LAUNCH:
    case HRR_EFFECT_LAUNCH_GRAPH:
    case HRR_EFFECT_COPY:
        hrr_observe_managed_variables(&observer, call);
        hrr_observe_work(&observer, call);
        break;
    case HRR_EFFECT_FILL:
    case HRR_EFFECT_WRITE_VALUE:
    case HRR_EFFECT_WAIT_VALUE:
    case HRR_EFFECT_BATCH_VALUES:
        hrr_observe_work(&observer, call);
        break;
    case HRR_EFFECT_WAIT_STREAM:
    case HRR_EFFECT_WAIT_EVENT:
    case HRR_EFFECT_WAIT_DEVICE:
    case HRR_EFFECT_RECORD_EVENT:
    case HRR_EFFECT_STREAM_WAIT_EVENT:
        hrr_observe_ordering(&observer, call);
        break;
    case HRR_EFFECT_CONFIGURE_LAUNCH:
        hrr_observe_configuration(call);
        break;
    case HRR_EFFECT_RELEASE:
        hrr_observe_release_entry(&observer, call);
        break;
    case HRR_EFFECT_IMPORT:
        attach_token(call);
        break;
    case HRR_EFFECT_DESTROY_STREAM:
    case HRR_EFFECT_DESTROY_EVENT:
        /* Now, since another thread may be given the same handle before this call has returned. */
        hrr_observer_lock(&observer);
        hrr_timeline_destroy_stream(&observer.host.timeline,
                                    hrr_observed_value(call, HRR_ROLE_STREAM, 0));
        hrr_timeline_destroy_event(&observer.host.timeline,
                                   hrr_observed_value(call, HRR_ROLE_EVENT, 0));
        hrr_observer_unlock(&observer);
        break;
    case HRR_EFFECT_DESTROY_EXEC:
        hrr_graph_uses_destroy_exec(&observer.graphs, &observer.lock,
                                    hrr_observed_value(call, HRR_ROLE_EXEC, 0));
        break;
    default:
        break;
    }
}

static void take_last_look(void)
{
    /* A signal handler may exit from within a call, which may hold the lock. */
    if (hrr_this_thread.call)
        return;
    hrr_observer_lock(&observer);
    hrr_host_conclude_all(&observer.host);
    hrr_observer_unlock(&observer);
}

/* This is asked for late, so that it runs before the runtime's own handlers unmap the memory. */
static void watch_exit(void)
{
    static bool watching;
    if (!watching && observer.host.kept.starts.count)
        watching = atexit(take_last_look) == 0;
}

/* Another thread that finds these bytes already taken must come later in the archive's order. */
void hrr_capture_memory_entered(struct hrr_capture_call *call)
{
    struct hrr_observation *observation = call->memory_state;
    if (observation && observation->holds_lock) {
        observation->holds_lock = false;
        watch_exit();
        hrr_observer_unlock(&observer);
    }
}

static void follow_graph(struct hrr_capture_call *call)
{
    struct hrr_observation *observation = hrr_observation_of(call);
    if (!observation)
        return;
    unsigned effect = call->function->effect;
    struct hrr_use *use = &observation->use;
    bool frees = call->function->traits & HRR_TRAIT_FREES;
    if ((effect == HRR_EFFECT_ADD_NODE || effect == HRR_EFFECT_SET_NODE) && !frees) {
        hrr_use_add_copies(use, call, &observer.host.regions, &observer.lock);
        hrr_use_attach_deferred(use, call);
        if (use->transfers.count == 0)
            hrr_use_add_addresses(use, call, &observer.host.regions);
    }
    if (effect == HRR_EFFECT_ADD_NODE && hrr_observed_value(call, HRR_ROLE_SIZE, 0))
        hrr_observe_allocation(&observer, call);
    hrr_graph_uses_follow(&observer.graphs, &observer.lock, call, use);
}

static void expose_addresses(const struct hrr_capture_call *call)
{
    struct hrr_use use = {0};
    hrr_use_add_addresses(&use, call, &observer.host.regions);
    hrr_observer_lock(&observer);
    for (size_t i = 0; i < use.pointers.count; i++)
        hrr_regions_expose(&observer.host.regions, use.pointers.items[i]);
    hrr_observer_unlock(&observer);
    hrr_use_free(&use);
}

static void follow_success(struct hrr_capture_call *call)
{
    struct hrr_stream_name stream;
    switch (call->function->effect) {
    case HRR_EFFECT_LAUNCH:
    case HRR_EFFECT_LAUNCH_GRAPH:
        if (hrr_observe_managed_variables(&observer, call))
            hrr_observe_late_variables(&observer, call);
        break;
    case HRR_EFFECT_FIND_GLOBAL:
        hrr_observe_managed_variables(&observer, call);
        hrr_observe_allocation(&observer, call);
        break;
    case HRR_EFFECT_ALLOCATE:
    case HRR_EFFECT_IMPORT:
        hrr_observe_allocation(&observer, call);
        break;
    case HRR_EFFECT_EXPORT:
        attach_token(call);
        break;
    case HRR_EFFECT_CREATE_STREAM:
        hrr_observed_stream(call, &stream);
        hrr_observer_lock(&observer);
        hrr_timeline_create_stream(
            &observer.host.timeline, stream,
            !(hrr_observed_value(call, HRR_ROLE_FLAGS, 0) & HRR_FLAG_STREAM_NON_BLOCKING));
        hrr_observer_unlock(&observer);
        break;
    case HRR_EFFECT_BEGIN_CAPTURE:
        observer.captures++;
        break;
    case HRR_EFFECT_END_CAPTURE:
        observer.captures--;
        break;
    case HRR_EFFECT_RESET_DEVICE:
        hrr_observer_lock(&observer);
        hrr_host_reset(&observer.host, call->device);
        hrr_observer_unlock(&observer);
        break;
    default:
        if (hrr_graph_uses_wants(call->function->effect))
            follow_graph(call);
        else if (call->function->traits & HRR_TRAIT_EXPOSES)
            expose_addresses(call);
        break;
    }
}

void hrr_capture_memory_after(struct hrr_capture_call *call)
{
    if (call->succeeded)
        follow_success(call);
    struct hrr_observation *observation = call->memory_state;
    if (!observation)
        return;
    hrr_observe_outcome(&observer, call, observation);
    if (call->function->effect == HRR_EFFECT_RELEASE)
        hrr_observe_release_return(&observer, call, observation);
    hrr_use_free(&observation->use);
    hrr_horizon_free(&observation->horizon);
    free(observation);
    call->memory_state = NULL;
}
