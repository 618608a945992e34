#include "playback/engine/memory/allocators.h"

#include "archive/notes.h"
#include "model/api/hip_flags.h"
#include "model/api/type.h"
#include "playback/engine/code/code.h"
#include "playback/engine/hip.h"
#include "playback/engine/lane.h"
#include "playback/engine/memory/due.h"
#include "playback/engine/memory/shared/results.h"
#include "playback/engine/memory/shared/unwatched.h"
#include "playback/engine/memory/unwritten.h"
#include "playback/engine/placement/blocks.h"
#include "playback/engine/placement/placement.h"
#include "playback/engine/tool.h"

#include <stdlib.h>

/* Zeros, if the recorded call made nothing. */
static struct hrr_attachment allocated_by(const struct hrr_replay_call *call)
{
    struct hrr_attachment allocated;
    hrr_attachments_find(&call->recorded->after, HRR_ATTACHED_ALLOCATED, &allocated);
    return allocated;
}

void hrr_allocator_prepare(struct hrr_replay_call *call)
{
    /* A reservation that the program placed itself may be less aligned than the runtime's. */
    if (call->replay->memory->placement)
        hrr_leaf_store(hrr_memory_leaf(call, HRR_ROLE_HINT), allocated_by(call).box.start);
}

static void answer(struct hrr_replay_call *call, uint64_t address, uint64_t pitch)
{
    hrr_leaf_store(hrr_memory_leaf(call, HRR_ROLE_ADDRESS), address);
    hrr_leaf_store(hrr_memory_leaf(call, HRR_ROLE_PITCH), pitch);
    hrr_leaf_store(hrr_memory_leaf(call, HRR_ROLE_ROWS),
                   hrr_leaf_load(hrr_memory_leaf(call, HRR_ROLE_HEIGHT), 0));
    hrr_leaf_store(hrr_memory_leaf(call, HRR_ROLE_ROW_WIDTH),
                   hrr_leaf_load(hrr_memory_leaf(call, HRR_ROLE_COLUMNS), 0));
}

static bool take_from_pools(struct hrr_replay_call *call, const struct hrr_attachment *allocated)
{
    struct hrr_placement *placement = call->replay->memory->placement;
    struct hrr_pooled memory = {.address = allocated->box.start, .size = allocated->box.width};
    int device = hrr_allocation_of(call->operation, allocated).device;
    memory.is_ordered = hrr_memory_stream(call, &memory.stream);
    if (hrr_map_find(&placement->plan.exported, memory.address) ||
        !hrr_pools_take(&placement->pools, &memory, device))
        return false;
    answer(call, memory.address, 0);
    call->result.status = HRR_HIP_SUCCESS;
    return true;
}

/* Kernels were handed the recorded pitch, whatever this device would have chosen. */
static void keep_pitch(struct hrr_replay_call *call, const struct hrr_attachment *allocated)
{
    uint64_t pitch = allocated->pitch;
    if (call->result.status != HRR_HIP_SUCCESS ||
        hrr_leaf_load(hrr_memory_leaf(call, HRR_ROLE_PITCH), pitch) == pitch)
        return;
    /* It is not freed, since that would wait for the device. */
    void *memory = NULL;
    call->result.status = HRR_HIP(hipMalloc, &memory, allocated->box.width);
    answer(call, (uintptr_t)memory, pitch);
}

static void allocate(struct hrr_replay_call *call, const struct hrr_attachment *allocated)
{
    hrr_replay_invoke(call);
    if (allocated->box.start)
        keep_pitch(call, allocated);
}

static void allocate_in_place(struct hrr_replay_call *call, const struct hrr_attachment *allocated,
                              enum hrr_steering kind)
{
    struct hrr_placement *placement = call->replay->memory->placement;
    uint64_t address = allocated->box.start;
    hrr_placement_begin(placement, kind, address, allocated->box.width);
    allocate(call, allocated);
    /* A real pool would have given back what it did not use. */
    if (call->result.status == HRR_HIP_OUT_OF_MEMORY &&
        hrr_pools_trim(&placement->pools, 0, UINT64_MAX)) {
        HRR_HIP(hipGetLastError, 0);
        allocate(call, allocated);
    }
    hrr_placement_end();
    if (call->result.status == HRR_HIP_SUCCESS &&
        hrr_leaf_load(hrr_memory_leaf(call, HRR_ROLE_ADDRESS), 0) != address)
        hrr_replay_note(call, HRR_SECTION_NOTE,
                        "its memory could not be put at the recorded address, so pointers to it "
                        "are translated");
}

bool hrr_allocator_invoke(struct hrr_replay_call *call)
{
    struct hrr_attachment allocated = allocated_by(call);
    enum hrr_steering kind = hrr_steering_of(call->function, &allocated);
    struct hrr_memory_call *state = hrr_memory_call_of(call);
    if (!state)
        return false;
    if (!call->replay->memory->placement || kind == HRR_STEER_NOTHING) {
        allocate(call, &allocated);
        return true;
    }
    /* By then, whoever had the address before has at least begun to free it. */
    hrr_lane_await_return(call->lane);
    state->from_pools = kind == HRR_STEER_POOLED && take_from_pools(call, &allocated);
    if (!state->from_pools)
        allocate_in_place(call, &allocated, kind);
    return true;
}

/* A fill that is not in a stream's order must be over before the program's next upload. */
static bool fill(struct hrr_replay_call *call, const struct hrr_allocation_origin *origin, int byte)
{
    void *stream;
    bool ordered = hrr_memory_stream(call, &stream);
    int32_t status =
        ordered ? 0
                : HRR_HIP(hipStreamCreateWithFlags, (void *)&stream, HRR_FLAG_STREAM_NON_BLOCKING);
    if (status == 0) {
        status = HRR_HIP(hipMemsetAsync, hrr_pointer_to(origin->live), byte, origin->size, stream);
        if (!ordered && status == 0)
            status = HRR_HIP(hipStreamSynchronize, stream);
        if (!ordered)
            HRR_HIP(hipStreamDestroy, stream);
    }
    return status == 0 || hrr_replay_refuse(call, "its memory cannot be filled as recorded: %s",
                                            hrr_hip_status_name(status));
}

static struct hrr_counterpart *add(struct hrr_replay_call *call, struct hrr_allocation recorded,
                                   uint64_t live)
{
    struct hrr_counterpart *allocation =
        hrr_counterparts_add(&call->replay->memory->allocations, recorded, live);
    if (!allocation)
        hrr_replay_fail_memory(call);
    return allocation;
}

static void announce(struct hrr_replay_call *call, struct hrr_allocation_origin origin,
                     uint64_t address, bool is_live)
{
    origin.live = address;
    if (!call->replay->tools || origin.size == 0)
        return;
    if (!hrr_counterparts_set_reachable(&call->replay->memory->allocations, &origin, is_live))
        hrr_replay_fail_memory(call);
    hrr_tools_notify(is_live ? HRR_ON_ALLOCATE : HRR_ON_RELEASE,
                     (struct hrr_event){.call = call, .allocation = &origin});
}

static bool bind_alias(struct hrr_replay_call *call, struct hrr_counterpart *allocation,
                       uint64_t recorded)
{
    struct hrr_allocation view = allocation->recorded;
    void *live = NULL;
    if (HRR_HIP(hipHostGetDevicePointer, &live, hrr_pointer_to(allocation->live), 0) != 0)
        return true;
    allocation->live_alias = (uintptr_t)live;
    if (recorded - view.start + view.size < 2 * view.size || !recorded)
        return true;
    allocation->alias = view.start = recorded;
    view.host = false;
    return add(call, view, (uintptr_t)live) != NULL;
}

/* The archive's word for a size is not enough to let replay write that much host memory. */
static bool size_is_true(const struct hrr_replay_call *call, const struct hrr_allocation *recorded)
{
    uint64_t asked = hrr_leaf_load(hrr_memory_leaf(call, HRR_ROLE_SIZE), 0);
    return recorded->size && recorded->size < UINT64_MAX - recorded->start &&
           (!recorded->host || recorded->size <= (asked ? asked : 1));
}

/* Trying to read it would not tell: a large BAR shows all, and a driver's mapping may hide any. */
static bool is_device_memory(const struct hrr_replay *replay, uint64_t address)
{
    const struct hrr_signature *signature =
        &replay->release->signatures[HRR_API_hipPointerGetAttributes];
    const struct hrr_type *type = signature->arguments->fields[0].type->element;
    /* The kind of memory is the first field in every release, but its values have changed. */
    const struct hrr_enumerator *device =
        hrr_enumerator_by_name(type->fields[0].type, "hipMemoryTypeDevice");
    int32_t *attributes = calloc(1, type->size);
    bool is_on_device =
        attributes && device &&
        HRR_HIP(hipPointerGetAttributes, (void *)attributes, hrr_pointer_to(address)) == 0 &&
        attributes[0] == device->value;
    free(attributes);
    return is_on_device;
}

bool hrr_allocator_bind(struct hrr_replay_call *call)
{
    struct hrr_attachment allocated = allocated_by(call);
    struct hrr_allocation recorded = hrr_allocation_of(call->operation, &allocated);
    uint64_t live = hrr_leaf_load(hrr_memory_leaf(call, HRR_ROLE_ADDRESS), 0);
    if (!live || call->result.status != HRR_HIP_SUCCESS)
        return true;
    /* HIP 5.2's hipHostAlloc gives device memory. */
    if (recorded.kind == HRR_MEMORY_PINNED && is_device_memory(call->replay, live))
        recorded.host = false;
    if (!size_is_true(call, &recorded))
        return hrr_memory_damaged(call, hrr_attachment_name(HRR_ATTACHED_ALLOCATED));
    struct hrr_counterpart *allocation = add(call, recorded, live);
    if (!allocation)
        return false;
    struct hrr_allocation_origin origin = hrr_counterpart_origin(allocation);
    const struct hrr_memory_call *state = call->memory;
    void *stream;
    allocation->from_pools = state && state->from_pools;
    allocation->pooled = hrr_memory_stream(call, &stream);
    if (recorded.kind == HRR_MEMORY_REGISTERED && !bind_alias(call, allocation, allocated.alias))
        return false;
    allocation->announced =
        recorded.kind != HRR_MEMORY_GLOBAL && recorded.kind != HRR_MEMORY_RESERVED;
    if (allocation->announced)
        announce(call, origin, hrr_counterpart_on_gpu(allocation), true);
    if (!hrr_unwatched_add(call, allocation))
        return false;
    if (allocated.has_fill)
        return fill(call, &origin, allocated.fill);

    uint8_t probing =
        hrr_unwritten_allocate(call->replay->memory->unwritten, call, &origin, allocation->pooled);
    return !probing || fill(call, &origin, probing);
}

bool hrr_managed_variable_bind(struct hrr_replay_call *call,
                               const struct hrr_attachment *attachment)
{
    struct hrr_code *code = call->replay->code;
    uint64_t variable = attachment->variable;
    void *live = hrr_code_managed_address(code, variable);
    /* Some releases give a managed variable its memory only when its module is first used. */
    if (!live && hrr_code_symbol(code, variable)) {
        HRR_HIP(hipGetSymbolAddress, &live, hrr_code_symbol(code, variable));
        live = hrr_code_managed_address(code, variable);
    }
    if (!live)
        return hrr_replay_refuse(call, "this runtime did not create a managed variable that the "
                                       "call uses: choose another with --runtime");
    struct hrr_allocation recorded = {
        .kind = HRR_MEMORY_MANAGED,
        .start = attachment->box.start,
        .size =
            hrr_note_number(hrr_process_note(call->replay->process, "variable", variable), "size"),
        .index = HRR_NO_CALL,
        .host = true,
    };
    if (recorded.size == 0)
        return true;
    const struct hrr_counterpart *allocation = add(call, recorded, (uintptr_t)live);
    if (allocation)
        announce(call, hrr_counterpart_origin(allocation), allocation->live, true);
    return allocation != NULL;
}

static void retire(struct hrr_replay_call *call, struct hrr_counterpart *allocation)
{
    struct hrr_replay_memory *memory = call->replay->memory;
    uint64_t alias = allocation->alias;
    hrr_due_report(call->replay, allocation->recorded.start, allocation->recorded.size);
    hrr_results_release(call, allocation->recorded.start);
    hrr_unwatched_remove(memory->shared, allocation);
    hrr_counterparts_retire(&memory->allocations, allocation);
    if (alias && (allocation = hrr_counterparts_find(&memory->allocations, alias)))
        hrr_counterparts_retire(&memory->allocations, allocation);
}

static struct hrr_counterpart *subject_of(const struct hrr_replay_call *call, uint64_t *address)
{
    *address = hrr_value_number(hrr_replay_recorded(call, HRR_ROLE_ADDRESS), 0);
    return hrr_counterparts_resolve(&call->replay->memory->allocations, *address);
}

bool hrr_release_prepare(struct hrr_replay_call *call)
{
    struct hrr_replay_memory *memory = call->replay->memory;
    uint64_t address;
    struct hrr_counterpart *allocation = subject_of(call, &address);
    if (!allocation)
        return true;
    struct hrr_memory_call *state = hrr_memory_call_of(call);
    if (!state)
        return false;
    state->must_fail = allocation->from_pools && call->recorded_status != HRR_HIP_SUCCESS;
    if (call->recorded_status != HRR_HIP_SUCCESS)
        return true;
    state->from_pools = allocation->from_pools;
    state->releases = true;
    state->released = hrr_counterpart_origin(allocation);
    state->announced_at = allocation->announced ? hrr_counterpart_on_gpu(allocation) : 0;
    if (memory->placement && !allocation->from_pools)
        hrr_blocks_announce_release(allocation->live);
    /* Registered memory stays readable, and the call may bring its results. */
    if (!(call->function->traits & HRR_TRAIT_REGISTERED))
        retire(call, allocation);
    return true;
}

void hrr_release_invoke(struct hrr_replay_call *call)
{
    const struct hrr_memory_call *state = call->memory;
    if (!state || !state->from_pools) {
        hrr_replay_invoke(call);
        return;
    }
    struct hrr_pooled memory = {.address = state->released.live, .size = state->released.size};
    memory.is_ordered = hrr_memory_stream(call, &memory.stream);
    hrr_pools_give_back(&call->replay->memory->placement->pools, &memory);
    call->result.status = HRR_HIP_SUCCESS;
}

void hrr_release_finish(struct hrr_replay_call *call)
{
    struct hrr_replay_memory *memory = call->replay->memory;
    const struct hrr_memory_call *state = call->memory;
    if (!state || !state->releases)
        return;
    uint64_t address;
    struct hrr_counterpart *allocation = subject_of(call, &address);
    if (allocation && allocation->recorded.index == state->released.index)
        retire(call, allocation);
    /* Another thread may have been given the address already. */
    if (state->announced_at &&
        !hrr_counterparts_find_live(&memory->allocations, state->announced_at))
        announce(call, state->released, state->announced_at, false);
}

void hrr_mapping_finish(struct hrr_replay_call *call)
{
    struct hrr_allocation_origin origin = {
        .recorded = hrr_value_number(hrr_replay_recorded(call, HRR_ROLE_ADDRESS), 0),
        .size = hrr_leaf_load(hrr_memory_leaf(call, HRR_ROLE_SIZE), 0),
        .index = call->recorded->index,
        .api = call->function->name,
    };
    announce(call, origin, hrr_leaf_load(hrr_memory_leaf(call, HRR_ROLE_ADDRESS), 0),
             call->function->effect == HRR_EFFECT_MAP);
}

/* The runtime knows a pool's memory by whichever block it reused. */
void hrr_measure_invoke(struct hrr_replay_call *call)
{
    hrr_replay_invoke(call);
    hrr_lane_await_return(call->lane);
    uint64_t address;
    const struct hrr_counterpart *allocation = subject_of(call, &address);
    if (!allocation || call->result.status != HRR_HIP_SUCCESS || !allocation->pooled)
        return;
    uint64_t base =
        hrr_value_number(hrr_replay_recorded(call, HRR_ROLE_BASE), allocation->recorded.start);
    uint64_t size =
        hrr_value_number(hrr_replay_recorded(call, HRR_ROLE_SIZE), allocation->recorded.size);
    hrr_leaf_store(hrr_memory_leaf(call, HRR_ROLE_BASE), hrr_counterpart_live(allocation, base));
    hrr_leaf_store(hrr_memory_leaf(call, HRR_ROLE_SIZE), size);
}

void hrr_reset_invoke(struct hrr_replay_call *call)
{
    struct hrr_placement *placement = call->replay->memory->placement;
    if (placement)
        hrr_pools_reset(&placement->pools, call->recorded->device);
    hrr_replay_invoke(call);
}

void hrr_reset_finish(struct hrr_replay_call *call)
{
    struct hrr_replay_memory *memory = call->replay->memory;
    const struct hrr_range_map *all = &memory->allocations.by_recorded.ranges;
    for (const struct hrr_range *range = hrr_range_map_next(all, NULL); range;) {
        struct hrr_counterpart *allocation = range->pointer;
        range = hrr_range_map_next(all, range);
        /* Releases differ on which host memory outlives a reset. */
        hrr_unwatched_remove(memory->shared, allocation);
        if (allocation->from_pools && allocation->recorded.device == call->recorded->device)
            retire(call, allocation);
    }
}
