#include "runtime/memory/allocations.h"

#include "generated/hrr_api.h"
#include "generated/hrr_api_args.h"
#include "model/api/hip_flags.h"
#include "runtime/caveat.h"
#include "runtime/code/variable.h"
#include "runtime/last_error.h"
#include "runtime/memory/boxes.h"
#include "runtime/readable.h"
#include "runtime/session.h"
#include "runtime/settings.h"

#include <stdlib.h>

static uint64_t size_of(const struct hrr_operation *operation)
{
    uint64_t address = operation->address;
    const struct hrr_capture_variable *variable =
        operation->symbol
            ? hrr_capture_variable_find(hrr_memory_at(operation->symbol), operation->device)
            : NULL;
    size_t size = variable && variable->size ? variable->size : operation->size;
    if (size)
        return size;
    void *base = NULL;
    struct hrr_args_hipMemGetAddressRange question = {
        .pbase = (void *)&base, .psize = (void *)&size, .dptr = hrr_memory_at(address)};
    if (hrr_capture_ask(HRR_API_hipMemGetAddressRange, &question) != 0 ||
        address - (uintptr_t)base >= size)
        return 1;
    return size - (address - (uintptr_t)base);
}

static uint64_t alias_of(uint64_t address)
{
    void *alias = NULL;
    struct hrr_args_hipHostGetDevicePointer question = {.devPtr = (void *)&alias,
                                                        .hstPtr = hrr_memory_at(address)};
    if (hrr_capture_ask(HRR_API_hipHostGetDevicePointer, &question) != 0)
        return 0;
    return (uintptr_t)alias == address ? 0 : (uintptr_t)alias;
}

/* A stream or a pool may belong to another device than the current one. */
static int device_of(const struct hrr_allocation *memory)
{
    int device = memory->device;
    struct hrr_args_hipPointerGetAttribute question = {&device, HRR_POINTER_DEVICE_ORDINAL,
                                                       hrr_memory_at(memory->start)};
    return hrr_capture_ask(HRR_API_hipPointerGetAttribute, &question) == 0 ? device
                                                                           : memory->device;
}

static bool fill_on(void *stream, const struct hrr_allocation *memory, uint8_t byte)
{
    struct hrr_args_hipMemsetAsync fill = {.dst = hrr_memory_at(memory->start),
                                           .value = byte,
                                           .sizeBytes = memory->size,
                                           .stream = stream};
    return hrr_capture_ask(HRR_API_hipMemsetAsync, &fill) == 0;
}

/* The fill must be over before any of the program's streams can touch the memory. */
static bool fill_at_once(const struct hrr_allocation *memory, uint8_t byte)
{
    void *stream = NULL;
    struct hrr_args_hipStreamCreateWithFlags create = {.stream = (void *)&stream,
                                                       .flags = HRR_FLAG_STREAM_NON_BLOCKING};
    if (hrr_capture_ask(HRR_API_hipStreamCreateWithFlags, &create) != 0)
        return false;
    bool filled = fill_on(stream, memory, byte) &&
                  hrr_capture_ask(HRR_API_hipStreamSynchronize,
                                  &(struct hrr_args_hipStreamSynchronize){stream}) == 0;
    hrr_capture_ask(HRR_API_hipStreamDestroy, &(struct hrr_args_hipStreamDestroy){stream});
    return filled;
}

static bool fill(const struct hrr_operation *operation, const struct hrr_allocation *memory)
{
    uint8_t byte = hrr_settings()->fill;
    if (!hrr_settings()->has_fill || operation->meaning.effect != HRR_EFFECT_ALLOCATE ||
        memory->host || memory->kind == HRR_MEMORY_RESERVED)
        return false;
    bool filled =
        operation->names_stream
            ? !operation->order.captured && fill_on(hrr_memory_at(operation->stream), memory, byte)
            : fill_at_once(memory, byte);
    if (!filled)
        hrr_capture_caveat(
            "fill", "some memory from %s was not filled, so --fill does not cover reads of it",
            memory->api);
    return filled;
}

/* Needs the lock. */
static void add_copy_of(struct hrr_observer *observer, const struct hrr_region *model)
{
    struct hrr_region *region = malloc(sizeof *region);
    if (!region) {
        hrr_capture_out_of_memory();
        return;
    }
    *region = *model;
    hrr_shadows_add(&observer->shadows, region);
}

void hrr_observe_allocation(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    const struct hrr_operation *operation = &call->observation->operation;
    if (!operation->address)
        return;
    struct hrr_attachment allocated = {
        .kind = HRR_ATTACHED_ALLOCATED,
        .box = hrr_box_linear(operation->address, size_of(operation)),
        .pitch = operation->pitch,
        .flags = operation->flags,
        .in_graph = operation->order.captured,
        .fill = hrr_settings()->fill,
    };
    struct hrr_region region = {.memory = hrr_allocation_of(operation, &allocated)};
    struct hrr_allocation *memory = &region.memory;
    /* HIP 5.2's hipHostAlloc gives device memory. */
    if (memory->kind == HRR_MEMORY_PINNED && !hrr_capture_readable(hrr_memory_at(memory->start), 1))
        memory->host = false;
    if (operation->names_stream && !allocated.in_graph)
        memory->device = device_of(memory);
    region.release_waits = call->function->effect == HRR_EFFECT_ALLOCATE &&
                           !operation->names_stream && memory->kind != HRR_MEMORY_RESERVED;
    region.exposed = memory->host && hrr_settings()->watch_all;
    region.doubtful = memory->kind == HRR_MEMORY_REGISTERED;
    if (region.doubtful)
        allocated.alias = memory->alias = alias_of(memory->start);
    allocated.device = memory->device;
    allocated.has_device = memory->device != call->device;
    allocated.has_fill = fill(operation, memory);

    hrr_observer_lock(observer);
    /* A lookup may give a managed variable, and a range may be registered twice. */
    const struct hrr_region *known = hrr_regions_host(&observer->shadows.regions, memory->start);
    if (!known || !(call->function->effect == HRR_EFFECT_FIND_GLOBAL ||
                    (region.doubtful && !known->doubtful))) {
        hrr_attach(call, &allocated);
        add_copy_of(observer, &region);
    }
    hrr_observer_unlock(observer);
}

static struct hrr_region *region_to_release(const struct hrr_observer *observer,
                                            const struct hrr_operation *operation)
{
    struct hrr_region *region = hrr_regions_any(&observer->shadows.regions, operation->address);
    return region && region->memory.start == operation->address ? region : NULL;
}

/*
 * The release is about to wait for the device, after which its memory can no longer be read. So we
 * wait first, unless that would end a stream capture.
 */
static bool await_last_results(struct hrr_observer *observer, const struct hrr_capture_call *call,
                               struct hrr_operation *wait)
{
    const struct hrr_operation *operation = &call->observation->operation;
    hrr_lock(&observer->lock);
    const struct hrr_region *region = region_to_release(observer, operation);
    const struct hrr_allocation *memory = region ? &region->memory : NULL;
    bool waits =
        region && region->release_waits && !operation->names_stream &&
        memory->kind != HRR_MEMORY_REGISTERED && memory->device == call->device &&
        !observer->model.graphs.captures &&
        ((region->shadow && observer->reaching.count) ||
         hrr_range_map_overlap(&observer->shadows.downloads.pieces, memory->start, memory->size)) &&
        hrr_streams_enter(&observer->model.streams, wait);
    hrr_unlock(&observer->lock);
    return waits && hrr_capture_ask(HRR_API_hipDeviceSynchronize,
                                    &(struct hrr_args_hipDeviceSynchronize){0}) == 0;
}

void hrr_observe_release_entry(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    struct hrr_capture_observation *observation = call->observation;
    struct hrr_operation *operation = &observation->operation;
    struct hrr_operation wait = {
        .meaning.effect = HRR_EFFECT_WAIT_DEVICE, .memory_device = call->device, .waits = true};
    bool has_waited = hrr_observer_is_active(observer) && await_last_results(observer, call, &wait);
    hrr_observer_lock(observer);
    observation->holds_lock = true;
    struct hrr_region *region = region_to_release(observer, operation);
    if (region && region->release_waits && !operation->names_stream) {
        operation->waits = true;
        operation->memory_device = region->memory.device;
    }
    hrr_observation_enter(observer, observation);
    if (has_waited && hrr_streams_leave(&observer->model.streams, &wait))
        hrr_transfers_finish(&observer->transfers, call, &observer->model.streams);
    hrr_clock_free(&wait.order.follows);
    if (!region || region->memory.kind == HRR_MEMORY_REGISTERED)
        return;
    if (region->shadow && observer->reaching.count)
        hrr_shadows_take_part(&observer->shadows, call, region, region->memory.start,
                              region->memory.size);
    /* Other threads must not read memory that is going, and may be given its address at once. */
    hrr_shadows_remove(&observer->shadows, region);
    observation->released = region;
}

void hrr_observe_release_return(struct hrr_observer *observer, const struct hrr_capture_call *call)
{
    struct hrr_region *region = call->observation->released;
    if (region && !call->succeeded) {
        hrr_observer_lock(observer);
        hrr_shadows_add(&observer->shadows, region);
        hrr_observer_unlock(observer);
        return;
    }
    if (!region && call->succeeded && call->function->traits & HRR_TRAIT_REGISTERED) {
        hrr_observer_lock(observer);
        region = hrr_regions_host(&observer->shadows.regions, call->observation->operation.address);
        if (region)
            hrr_shadows_remove(&observer->shadows, region);
        hrr_observer_unlock(observer);
    }
    hrr_region_free(region);
}

void hrr_observe_reset(struct hrr_observer *observer, int device)
{
    struct hrr_allocation *memory;
    hrr_observer_lock(observer);
    hrr_transfers_finish(&observer->transfers, NULL, &observer->model.streams);
    for (uint64_t next = 0;
         (memory = hrr_allocations_from(&observer->shadows.regions.table, next));) {
        struct hrr_region *region = (struct hrr_region *)memory;
        next = memory->start + 1;
        /* Releases differ on which host memory outlives a reset. */
        region->doubtful = true;
        if (!memory->host && memory->device == device) {
            hrr_shadows_remove(&observer->shadows, region);
            hrr_region_free(region);
        }
    }
    hrr_observer_unlock(observer);
}

static void add_variable(struct hrr_observer *observer, struct hrr_capture_call *call,
                         const struct hrr_capture_variable *variable)
{
    struct hrr_region region = {
        .memory = {.start = (uintptr_t)*variable->managed,
                   .size = variable->size ? variable->size : 1,
                   .kind = HRR_MEMORY_GLOBAL,
                   .host = true},
        .exposed = true,
        .doubtful = true, /* its library may be unloaded */
    };
    if (!hrr_map_insert(&observer->managed, variable->id))
        hrr_capture_out_of_memory();
    add_copy_of(observer, &region);
    hrr_attach(call, &(struct hrr_attachment){HRR_ATTACHED_MANAGED_VARIABLE,
                                              .box.start = region.memory.start,
                                              .variable = variable->id});
}

bool hrr_observe_managed_variables(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    size_t count = hrr_capture_managed_count();
    if (atomic_load_explicit(&observer->managed_settled, memory_order_acquire) == count)
        return false;
    bool added = false;
    hrr_observer_lock(observer);
    for (size_t i = observer->managed_settled; i < count; i++) {
        const struct hrr_capture_variable *variable = hrr_capture_managed_at(i);
        if (variable && !*variable->managed)
            continue;
        if (variable && !hrr_map_find(&observer->managed, variable->id)) {
            add_variable(observer, call, variable);
            added = true;
        }
        if (observer->managed_settled == i)
            observer->managed_settled = i + 1;
    }
    hrr_observer_unlock(observer);
    return added;
}
