#include "runtime/memory/allocations.h"

#include "archive/encoder.h"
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

static uint64_t size_of(const struct hrr_capture_call *call, uint64_t address, uint64_t pitch)
{
    if (pitch)
        return pitch * hrr_observed_value(call, HRR_ROLE_HEIGHT, 1) *
               hrr_observed_value(call, HRR_ROLE_DEPTH, 1);
    size_t size = hrr_observed_value(call, HRR_ROLE_SIZE, 0);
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

static uint64_t variable_size(const struct hrr_capture_call *call)
{
    const void *symbol = hrr_memory_at(hrr_observed_value(call, HRR_ROLE_SYMBOL, 0));
    const struct hrr_capture_variable *variable =
        symbol ? hrr_capture_variable_find(symbol, call->device) : NULL;
    return variable ? variable->size : 0;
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
static int device_of(const struct hrr_region *region)
{
    int device = region->device;
    struct hrr_args_hipPointerGetAttribute question = {&device, HRR_POINTER_DEVICE_ORDINAL,
                                                       hrr_memory_at(region->start)};
    return hrr_capture_ask(HRR_API_hipPointerGetAttribute, &question) == 0 ? device
                                                                           : region->device;
}

static enum hrr_region_kind kind_of(const struct hrr_capture_call *call, uint64_t address)
{
    uint32_t traits = call->function->traits;
    if (traits & HRR_TRAIT_REGISTERED)
        return HRR_REGION_REGISTERED;
    /* HIP 5.2's hipHostAlloc gives device memory. */
    if ((traits & HRR_TRAIT_PINNED) && !hrr_capture_readable(hrr_memory_at(address), 1))
        return HRR_REGION_DEVICE;
    if (traits & (HRR_TRAIT_PINNED | HRR_TRAIT_MANAGED) ||
        hrr_observed_value(call, HRR_ROLE_FLAGS, 0) == HRR_FLAG_SIGNAL_MEMORY)
        return HRR_REGION_HOST;
    return HRR_REGION_DEVICE;
}

static bool fill_on(void *stream, const struct hrr_region *region, uint8_t byte)
{
    struct hrr_args_hipMemsetAsync fill = {.dst = hrr_memory_at(region->start),
                                           .value = byte,
                                           .sizeBytes = region->size,
                                           .stream = stream};
    return hrr_capture_ask(HRR_API_hipMemsetAsync, &fill) == 0;
}

/* The fill must be over before any of the program's streams can touch the memory. */
static bool fill_at_once(const struct hrr_region *region, uint8_t byte)
{
    void *stream = NULL;
    struct hrr_args_hipStreamCreateWithFlags create = {.stream = (void *)&stream,
                                                       .flags = HRR_FLAG_STREAM_NON_BLOCKING};
    if (hrr_capture_ask(HRR_API_hipStreamCreateWithFlags, &create) != 0)
        return false;
    bool filled = fill_on(stream, region, byte) &&
                  hrr_capture_ask(HRR_API_hipStreamSynchronize,
                                  &(struct hrr_args_hipStreamSynchronize){stream}) == 0;
    hrr_capture_ask(HRR_API_hipStreamDestroy, &(struct hrr_args_hipStreamDestroy){stream});
    return filled;
}

static bool fill(const struct hrr_capture_call *call, const struct hrr_region *region,
                 bool in_graph)
{
    if (!hrr_settings()->has_fill || call->function->effect != HRR_EFFECT_ALLOCATE ||
        region->kind != HRR_REGION_DEVICE || call->function->traits & HRR_TRAIT_RESERVES)
        return false;
    struct hrr_stream_name stream;
    bool ordered = hrr_observed_stream(call, &stream);
    bool filled =
        ordered ? !in_graph && fill_on(hrr_memory_at(stream.handle), region, hrr_settings()->fill)
                : fill_at_once(region, hrr_settings()->fill);
    if (!filled)
        hrr_capture_caveat("fill", "some memory from %s was not filled", call->function->name);
    return filled;
}

static void attach(struct hrr_capture_call *call, const struct hrr_region *region, uint64_t pitch,
                   bool filled, bool in_graph)
{
    uint64_t flags = hrr_observed_value(call, HRR_ROLE_FLAGS, 0);
    struct hrr_encoder *encoder = hrr_capture_attach(call, "allocated");
    hrr_put_record(encoder);
    hrr_put_address(hrr_put_key(encoder, "address"), region->start);
    hrr_put_unsigned(hrr_put_key(encoder, "size"), region->size);
    if (pitch)
        hrr_put_unsigned(hrr_put_key(encoder, "pitch"), pitch);
    if (region->alias)
        hrr_put_address(hrr_put_key(encoder, "alias"), region->alias);
    if (region->device != call->device)
        hrr_put_unsigned(hrr_put_key(encoder, "device"), (uint64_t)region->device);
    if (flags)
        hrr_put_unsigned(hrr_put_key(encoder, "flags"), flags);
    if (in_graph)
        hrr_put_unsigned(hrr_put_key(encoder, "in_graph"), 1);
    if (filled)
        hrr_put_unsigned(hrr_put_key(encoder, "fill"), hrr_settings()->fill);
    hrr_put_end(encoder);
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
    hrr_host_add(&observer->host, region);
}

void hrr_observe_allocation(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    unsigned effect = call->function->effect;
    uint64_t start = hrr_observed_value(call, HRR_ROLE_ADDRESS, 0);
    struct hrr_region region = {
        .start = start,
        .kind = effect == HRR_EFFECT_ALLOCATE ? kind_of(call, start) : HRR_REGION_DEVICE,
        .device = call->device,
    };
    if (!region.start)
        return;
    struct hrr_stream_name stream;
    uint64_t pitch = hrr_observed_value(call, HRR_ROLE_PITCH, 0);
    region.size = effect == HRR_EFFECT_FIND_GLOBAL ? variable_size(call) : 0;
    if (!region.size)
        region.size = size_of(call, region.start, pitch);
    bool ordered = hrr_observed_stream(call, &stream);
    bool in_graph = ordered && hrr_observed_capture(observer, stream, NULL);
    if (ordered && !in_graph)
        region.device = device_of(&region);
    region.release_waits =
        effect == HRR_EFFECT_ALLOCATE && !ordered && !(call->function->traits & HRR_TRAIT_RESERVES);
    if (region.kind == HRR_REGION_REGISTERED) {
        region.alias = alias_of(region.start);
        region.doubtful = true;
    }
    bool filled = fill(call, &region, in_graph);

    hrr_observer_lock(observer);
    /* A lookup may give a managed variable, and a range may be registered twice. */
    const struct hrr_region *known = hrr_regions_host(&observer->host.regions, region.start);
    bool repeated = known && (effect == HRR_EFFECT_FIND_GLOBAL ||
                              (region.kind == HRR_REGION_REGISTERED && !known->doubtful));
    if (!repeated) {
        attach(call, &region, pitch, filled, in_graph);
        add_copy_of(observer, &region);
    }
    hrr_observer_unlock(observer);
}

void hrr_observe_release_entry(struct hrr_observer *observer, struct hrr_capture_call *call)
{
    uint64_t address = hrr_observed_value(call, HRR_ROLE_ADDRESS, 0);
    struct hrr_observation *observation = address ? hrr_observation_of(call) : NULL;
    if (!observation)
        return;
    bool ordered = hrr_observed_stream(call, &observation->stream);
    hrr_observer_lock(observer);
    observation->holds_lock = true;
    struct hrr_region *region = hrr_regions_any(&observer->host.regions, address);
    if (!region || region->start != address)
        return;
    hrr_host_conclude(&observer->host, region);
    if (region->release_waits && !ordered && hrr_host_has_pending(&observer->host)) {
        observation->waits = true;
        hrr_host_watch(&observer->host, call, true);
        hrr_timeline_view_device(&observer->host.timeline, region->device, &observation->horizon);
    }
    /* Other threads must not read memory that is going, and may be given its address at once. */
    if (region->kind != HRR_REGION_REGISTERED) {
        hrr_host_detach(&observer->host, region);
        observation->released = region;
    }
}

void hrr_observe_release_return(struct hrr_observer *observer, const struct hrr_capture_call *call,
                                struct hrr_observation *observation)
{
    struct hrr_region *region = observation->released;
    if (region && !call->succeeded) {
        hrr_observer_lock(observer);
        hrr_host_add(&observer->host, region);
        hrr_observer_unlock(observer);
        return;
    }
    if (!region && call->succeeded && call->function->traits & HRR_TRAIT_REGISTERED) {
        uint64_t address = hrr_observed_value(call, HRR_ROLE_ADDRESS, 0);
        hrr_observer_lock(observer);
        region = hrr_regions_host(&observer->host.regions, address);
        if (region)
            hrr_host_detach(&observer->host, region);
        hrr_observer_unlock(observer);
    }
    hrr_region_free(region);
}

static void add_variable(struct hrr_observer *observer, struct hrr_capture_call *call,
                         const struct hrr_capture_variable *variable)
{
    struct hrr_region region = {
        .start = (uintptr_t)*variable->managed,
        .size = variable->size ? variable->size : 1,
        .kind = HRR_REGION_HOST,
        .exposed = true,
        .doubtful = true, /* its library may be unloaded */
    };
    if (!hrr_map_insert(&observer->managed, variable->id))
        hrr_capture_out_of_memory();
    add_copy_of(observer, &region);
    struct hrr_encoder *encoder = hrr_capture_attach(call, "managed_variable");
    hrr_put_record(encoder);
    hrr_put_variable(hrr_put_key(encoder, "variable"), variable->id);
    hrr_put_address(hrr_put_key(encoder, "address"), region.start);
    hrr_put_end(encoder);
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
