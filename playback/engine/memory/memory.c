#include "playback/engine/memory/memory.h"

#include "common/arithmetic.h"
#include "playback/engine/hip.h"
#include "playback/engine/memory/allocators.h"
#include "playback/engine/memory/copies.h"
#include "playback/engine/memory/host.h"
#include "playback/engine/memory/pointers.h"
#include "playback/engine/memory/shared/inputs.h"
#include "playback/engine/memory/shared/queued.h"
#include "playback/engine/memory/shared/unwatched.h"
#include "playback/engine/memory/tokens.h"
#include "playback/engine/memory/unwritten.h"
#include "playback/engine/placement/placement.h"
#include "playback/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct hrr_replay_memory *hrr_replay_memory_new(struct hrr_replay *replay, struct hrr_error *error)
{
    const struct hrr_replay_options *options = replay->options;
    struct hrr_replay_memory *memory = calloc(1, sizeof *memory);
    if (!memory || !(memory->unwritten = hrr_unwritten_new(replay)) ||
        !(memory->shared = calloc(1, sizeof *memory->shared))) {
        hrr_fail_memory(error);
        goto fail;
    }
    pthread_mutex_init(&memory->allocations.lock, NULL);
    if (options->tolerance && !hrr_tolerance_parse(options->tolerance, &memory->tolerance, error))
        goto fail;
    if (options->no_placement || (memory->placement = hrr_placement_new(replay, error)))
        return memory;
fail:
    if (memory)
        free(memory->shared);
    free(memory);
    return NULL;
}

bool hrr_replay_memory_before(struct hrr_replay_call *call)
{
    if (!call->function->effect)
        return true;
    /* A copy's uploads wait until its arguments say where they go. */
    return hrr_host_enter(call) &&
           (call->function->effect == HRR_EFFECT_COPY || hrr_uploads_write(call));
}

static bool note_unresolved(struct hrr_replay_call *call, uint64_t recorded)
{
    struct hrr_memory_call *state = hrr_memory_call_of(call);
    return state && (hrr_map_insert(&state->unresolved, recorded) || hrr_replay_fail_memory(call));
}

static bool find_registered(struct hrr_replay_call *call, uint64_t recorded, void **live)
{
    uint64_t size = hrr_value_number(hrr_replay_recorded(call, HRR_ROLE_SIZE), 0);
    *live = hrr_windows_get(&call->replay->memory->windows, recorded, size);
    if (!*live && call->recorded_status != HRR_HIP_SUCCESS)
        *live = hrr_foreign_address();
    return *live || hrr_replay_fail_memory(call);
}

/* The runtime carves allocations from blocks, and its answer depends on what else they hold. */
static bool asks_beside_allocation(const struct hrr_replay_call *call, uint64_t recorded)
{
    const uint64_t block = 2 << 20;
    const struct hrr_counterparts *table = &call->replay->memory->allocations;
    uint64_t start = hrr_round_down(recorded, block);
    return (call->function->traits & HRR_TRAIT_ASKS_ADDRESS ||
            call->function->effect == HRR_EFFECT_MEASURE) &&
           (hrr_range_map_overlap(&table->by_recorded.ranges, start, block) ||
            hrr_range_map_overlap(&table->freed.ranges, start, block));
}

bool hrr_replay_memory_address(struct hrr_replay_call *call, const struct hrr_slot *slot,
                               uint64_t recorded, void **live)
{
    const struct hrr_function *function = call->function;
    *live = hrr_pointer_to(recorded);
    /* These are null, or flags, and mean the same in every process. */
    if (recorded < HRR_PAGE)
        return true;
    const struct hrr_counterparts *table = &call->replay->memory->allocations;
    const struct hrr_counterpart *allocation = hrr_counterparts_find(table, recorded);
    if (function->effect == HRR_EFFECT_ALLOCATE && function->traits & HRR_TRAIT_REGISTERED &&
        (!allocation || call->recorded_status == HRR_HIP_SUCCESS))
        return find_registered(call, recorded, live);
    if (allocation) {
        *live = hrr_pointer_to(hrr_counterpart_live(allocation, recorded));
        return true;
    }
    if (hrr_copies_may_hold(call))
        return note_unresolved(call, recorded);
    if (asks_beside_allocation(call, recorded))
        return false;
    if (call->recorded_status != HRR_HIP_SUCCESS || function->traits & HRR_TRAIT_ASKS_ADDRESS) {
        *live = hrr_foreign_address();
        return true;
    }
    char what[128];
    snprintf(what, sizeof what, "its %s", slot->field->name);
    hrr_memory_unresolved(call, what, recorded);
    /* In this process, that address may be something else's. */
    return function->effect != HRR_EFFECT_RELEASE;
}

bool hrr_replay_memory_rebuilt(struct hrr_replay_call *call)
{
    switch (call->function->effect) {
    case HRR_EFFECT_ALLOCATE:
        hrr_allocator_prepare(call);
        return true;
    case HRR_EFFECT_RELEASE:
        return hrr_release_prepare(call);
    case HRR_EFFECT_IMPORT:
        return hrr_token_fetch(call);
    case HRR_EFFECT_RESET_DEVICE:
        hrr_queued_forget_markers(call->replay->memory->shared);
        return true;
    case HRR_EFFECT_COPY:
        return hrr_copies_prepare(call) && hrr_uploads_write(call);
    default:
        return !hrr_copies_may_hold(call) || hrr_copies_prepare(call);
    }
}

bool hrr_replay_memory_invoke(struct hrr_replay_call *call)
{
    const struct hrr_memory_call *state = call->memory;
    if (state && state->must_fail) {
        /* This leaves hipErrorInvalidValue as the thread's last error. */
        HRR_HIP(hipGetDevice, NULL);
        call->result.status = call->recorded_status;
        return true;
    }
    switch (call->function->effect) {
    case HRR_EFFECT_ALLOCATE:
        return hrr_allocator_invoke(call);
    case HRR_EFFECT_RELEASE:
        hrr_release_invoke(call);
        break;
    case HRR_EFFECT_MEASURE:
        hrr_measure_invoke(call);
        break;
    case HRR_EFFECT_RESET_DEVICE:
        hrr_reset_invoke(call);
        break;
    default:
        hrr_replay_invoke(call);
        break;
    }
    return true;
}

static bool follow_success(struct hrr_replay_call *call)
{
    unsigned effect = call->function->effect;
    if (hrr_copies_may_hold(call) && !hrr_unwritten_follow(call->replay->memory->unwritten, call))
        return false;
    if (effect == HRR_EFFECT_EXPORT)
        return hrr_token_publish(call);
    if (effect == HRR_EFFECT_MAP || effect == HRR_EFFECT_UNMAP)
        hrr_mapping_finish(call);
    if (effect == HRR_EFFECT_RESET_DEVICE)
        hrr_reset_finish(call);
    return !hrr_attachments_have(&call->recorded->after, HRR_ATTACHED_ALLOCATED) ||
           hrr_allocator_bind(call);
}

static bool conclude(struct hrr_replay_call *call, bool checks)
{
    struct hrr_memory_call *state = call->memory;
    bool concluded = !call->function->effect || hrr_host_return(call, checks);
    hrr_release_finish(call);
    if (state)
        hrr_map_free(&state->unresolved);
    return concluded;
}

bool hrr_replay_memory_after(struct hrr_replay_call *call)
{
    bool followed =
        !call->function->effect || call->recorded_status != HRR_HIP_SUCCESS || follow_success(call);
    return conclude(call, followed) && followed;
}

/* A call that was left out on purpose is checked, to show whether it mattered. */
void hrr_replay_memory_abandon(struct hrr_replay_call *call)
{
    conclude(call, call->outcome == HRR_OUTCOME_DROPPED);
}

bool hrr_replay_memory_same_address(struct hrr_replay_call *call, uint64_t recorded, uint64_t live)
{
    const struct hrr_counterparts *table = &call->replay->memory->allocations;
    const struct hrr_counterpart *allocation = hrr_counterparts_resolve(table, recorded);
    if (allocation && (hrr_counterpart_live(allocation, recorded) == live ||
                       allocation->live_alias + (recorded - allocation->recorded.start) == live))
        return true;
    /* Asked where pooled memory starts, the runtime gives the extent that it may share. */
    if (allocation && allocation->from_pools && recorded == allocation->recorded.start &&
        call->function->traits & HRR_TRAIT_ASKS_ADDRESS)
        return live != 0 &&
               live == hrr_pools_start_of(&call->replay->memory->placement->pools, recorded);
    /* Of memory that no call allocated, all that can be told is whether there is any. */
    return !hrr_counterparts_find(table, recorded) && (recorded == 0) == (live == 0);
}

void hrr_replay_memory_finish(struct hrr_replay *replay)
{
    /* A replay that stopped, or a recording that was cut off, has said so already. */
    if (!hrr_report_stopped(replay->report) && hrr_process_info(replay->process)->complete)
        hrr_host_finish(replay);
    hrr_unwatched_report(replay->memory->shared);
    hrr_unwritten_finish(replay->memory->unwritten, replay);
    if (replay->memory->tolerated)
        hrr_report_note(
            replay->report, HRR_SECTION_CAVEAT,
            "%" PRIu64 " values differed, but within --tolerance %s: replay without it to see them",
            replay->memory->tolerated, replay->options->tolerance);
}

void hrr_replay_memory_faulted(struct hrr_replay *replay)
{
    if (replay->memory && replay->memory->shared->replay)
        hrr_inputs_doubt_foreseen(replay->memory->shared);
}

bool hrr_replay_memory_origin(struct hrr_replay *replay, uint64_t live,
                              struct hrr_allocation_origin *origin)
{
    if (!replay->memory)
        return false;
    struct hrr_counterparts *table = &replay->memory->allocations;
    pthread_mutex_lock(&table->lock);
    const struct hrr_counterpart *allocation = hrr_counterparts_find_live(table, live);
    if (allocation)
        *origin = hrr_counterpart_origin(allocation);
    pthread_mutex_unlock(&table->lock);
    return allocation != NULL;
}

bool hrr_replay_memory_reachable(struct hrr_replay *replay, uint64_t live, uint64_t size,
                                 struct hrr_range *found)
{
    struct hrr_counterparts *table = &replay->memory->allocations;
    pthread_mutex_lock(&table->lock);
    const struct hrr_range *range = hrr_range_map_overlap(&table->reachable, live, size);
    if (range)
        *found = *range;
    pthread_mutex_unlock(&table->lock);
    return range != NULL;
}

uint64_t hrr_replay_memory_to_live(const struct hrr_replay *replay, uint64_t recorded)
{
    const struct hrr_counterpart *allocation =
        hrr_counterparts_find(&replay->memory->allocations, recorded);
    return allocation ? hrr_counterpart_live(allocation, recorded) : 0;
}

bool hrr_replay_memory_is_watched(const struct hrr_replay *replay, uint64_t recorded,
                                  bool *is_exposed)
{
    const struct hrr_watched *watched = hrr_watched_at(replay->memory->shared, recorded);
    *is_exposed = watched && watched->is_exposed;
    return watched != NULL;
}

void hrr_replay_memory_to_recorded(struct hrr_replay *replay, void *data, size_t size)
{
    hrr_pointers_translate_back(replay, data, size);
}
