#include "runtime/memory/memory.h"

#include "model/api/slot.h"
#include "runtime/code/variable.h"
#include "runtime/memory/allocations.h"
#include "runtime/memory/boxes.h"
#include "runtime/memory/graphs.h"
#include "runtime/memory/work.h"
#include "runtime/readable.h"

#include <stdlib.h>

static struct hrr_observer observer = {.lock = HRR_LOCK_INIT,
                                       .transfers.shadows = &observer.shadows};

/* A child's archive knows nothing of this, and another thread may have held the lock. */
static void forget_parent(void)
{
    memset(&observer, 0, sizeof observer);
    hrr_lock_reset(&observer.lock);
    observer.transfers.shadows = &observer.shadows;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_parent);
}

void hrr_capture_memory_argument(struct hrr_capture_call *call, const void *data, size_t size)
{
    if (atomic_load_explicit(&observer.shadows.regions.host_span, memory_order_relaxed))
        hrr_observe_argument(&observer, call, data, size);
}

/* Whoever holds an IPC handle can open the memory, so only its hash is stored. */
static void attach_token(struct hrr_capture_call *call)
{
    struct hrr_slot slot =
        hrr_slot_by_role(call->signature->arguments, call->arguments, HRR_ROLE_TOKEN);
    size_t size;
    const void *token = hrr_slot_object(&slot, hrr_capture_readable, &size);
    if (token)
        hrr_attach(call, &(struct hrr_attachment){HRR_ATTACHED_TOKEN,
                                                  .token = hrr_hash_bytes(token, size)});
}

static void observe_entry(struct hrr_capture_call *call)
{
    if (!hrr_observation_of(call))
        return;
    hrr_observation_read(call->observation, call);
    if (call->function->effect == HRR_EFFECT_RELEASE) {
        hrr_observe_release_entry(&observer, call);
        return;
    }
    hrr_observation_enter(&observer, call->observation);
    /* A program's own constructors may make calls before ours has run. */
    hrr_graph_uses_start(&observer.model.graphs);
    if (call->function->effect == HRR_EFFECT_IMPORT)
        attach_token(call);
}

void hrr_capture_memory_before(struct hrr_capture_call *call)
{
    switch (call->function->effect) {
    case HRR_EFFECT_NONE:
    case HRR_EFFECT_SET_ARGUMENT:
    case HRR_EFFECT_LOAD_MODULE:
    case HRR_EFFECT_FIND_KERNEL:
    case HRR_EFFECT_MARK_ALLOCATION:
    case HRR_EFFECT_MARK_RELEASE:
        break;
    case HRR_EFFECT_CONFIGURE_LAUNCH:
        hrr_observe_configuration(call);
        break;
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
    case HRR_EFFECT_CALL_HOST:
        hrr_observe_work(&observer, call);
        break;
    case HRR_EFFECT_WAIT_STREAM:
    case HRR_EFFECT_WAIT_EVENT:
    case HRR_EFFECT_WAIT_DEVICE:
    case HRR_EFFECT_RECORD_EVENT:
    case HRR_EFFECT_STREAM_WAIT_EVENT:
        if (hrr_observer_is_active(&observer))
            observe_entry(call);
        break;
    default:
        observe_entry(call);
        break;
    }
}

void hrr_capture_memory_entered(struct hrr_capture_call *call)
{
    if (call->observation->holds_lock) {
        call->observation->holds_lock = false;
        hrr_observer_unlock(&observer);
    }
}

static void describe_node(struct hrr_capture_call *call)
{
    const struct hrr_operation *operation = &call->observation->operation;
    struct hrr_use *use = &call->observation->use;
    if (operation->kind == HRR_WORK_ALLOCATE)
        hrr_observe_allocation(&observer, call);
    if (operation->kind == HRR_WORK_ALLOCATE || operation->kind == HRR_WORK_FREE)
        return;
    hrr_use_add_copies(use, call, &observer.shadows.regions, &observer.lock);
    hrr_use_attach_deferred(use, call);
    if (use->transfers.count == 0)
        hrr_use_add_addresses(use, call, &observer.shadows.regions);
}

static void expose_addresses(const struct hrr_capture_call *call)
{
    struct hrr_use use = {0};
    hrr_use_add_addresses(&use, call, &observer.shadows.regions);
    hrr_observer_lock(&observer);
    for (size_t i = 0; i < use.pointers.count; i++)
        hrr_regions_expose(&observer.shadows.regions, use.pointers.items[i],
                           observer.shadows.launches);
    hrr_observer_unlock(&observer);
    hrr_use_free(&use);
}

static void follow_success(struct hrr_capture_call *call)
{
    switch (call->function->effect) {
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
    case HRR_EFFECT_ADD_NODE:
    case HRR_EFFECT_SET_NODE:
        describe_node(call);
        break;
    default:
        break;
    }
}

static void observe_return(struct hrr_capture_call *call)
{
    struct hrr_operation *operation = &call->observation->operation;
    unsigned effect = call->function->effect;
    /* These have no outputs that matter. */
    if (operation->waits || hrr_operation_is_work(operation)) {
        operation->returned = true;
        operation->failed = !call->succeeded;
    } else {
        hrr_observation_read(call->observation, call);
    }
    if (call->succeeded)
        follow_success(call);
    hrr_observe_outcome(&observer, call);
    if (effect == HRR_EFFECT_RELEASE)
        hrr_observe_release_return(&observer, call);
    else if (call->succeeded && effect == HRR_EFFECT_RESET_DEVICE)
        hrr_observe_reset(&observer, call->device);
    else if (call->succeeded)
        hrr_graph_reveal_copy(&observer, operation);
}

void hrr_capture_memory_after(struct hrr_capture_call *call)
{
    unsigned effect = call->function->effect;
    if (call->succeeded && hrr_effect_runs_kernels(effect) &&
        hrr_observe_managed_variables(&observer, call))
        hrr_observe_late_variables(&observer, call);
    if (call->succeeded && call->function->traits & HRR_TRAIT_EXPOSES)
        expose_addresses(call);
    if (!call->observation)
        return;
    if (call->succeeded)
        hrr_observe_late_uploads(&observer, call);
    if (call->observation->has_entered)
        observe_return(call);
    hrr_use_free(&call->observation->use);
    hrr_clock_free(&call->observation->operation.order.follows);
    free(call->observation);
    call->observation = NULL;
}

uint64_t hrr_capture_memory_quiet_epoch(void)
{
    if (hrr_observer_is_active(&observer) ||
        observer.managed_settled != hrr_capture_managed_count())
        return 0;
    /* An argument that led nowhere may lead into a new region. */
    return observer.shadows.regions.widenings + 1;
}

bool hrr_capture_memory_is_capturing(void)
{
    return __atomic_load_n(&observer.model.graphs.captures, __ATOMIC_RELAXED) > 0;
}

void hrr_capture_memory_expose(const void *data, size_t size)
{
    struct hrr_box box = hrr_box_linear((uintptr_t)data, size);
    hrr_observer_lock(&observer);
    hrr_regions_expose_from(&observer.shadows.regions, &box, observer.shadows.launches);
    hrr_observer_unlock(&observer);
}

const void *hrr_capture_memory_shadow(uint64_t address, bool *is_exposed)
{
    const struct hrr_region *region = hrr_regions_host(&observer.shadows.regions, address);
    *is_exposed = region && region->announced;
    return region ? region->shadow : NULL;
}
