/*
 * --check-memory: gives the software GPU the exact bounds of the program's allocations.
 *
 * A release in stream order leaves the memory to the kernels queued before it. Those have finished,
 * unless they wait for a later call. Then a change is held back, and until they end the checks
 * allow both the old bounds and the new: they may miss an error, but never invent one.
 */
#include "common/array.h"
#include "model/api/lookup.h"
#include "playback/engine/launch/running.h"

#define API_BITS 16

struct change {
    uint64_t address;
    uint64_t size;
    uint64_t tag;
    bool is_live;
    uint64_t allowed_start; /* while it is held back */
    uint64_t allowed_end;
};

struct bounds {
    struct change *held;
    size_t held_count;
    size_t held_capacity;
};

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->check_memory;
}

static uint64_t tag_of(const struct hrr_allocation_origin *allocation)
{
    int function = allocation->api ? hrr_function_find(allocation->api) : -1;

    return function < 0 ? 0 : allocation->index << API_BITS | (uint64_t)(function + 1);
}

/* The tag tells which call made the allocation, even a freed one. */
static bool explain_fault(const struct hrr_event *event)
{
    uint64_t tag = event->fault->allocation_tag;
    uint64_t function = (tag & ((1U << API_BITS) - 1)) - 1;

    if (function < HRR_API_COUNT) {
        event->allocation->index = tag >> API_BITS;
        event->allocation->api = hrr_functions[function].name;
    }
    return true;
}

/* A release is declared first, since wider bounds may have replaced its own. */
static bool apply(const struct hrr_memory_check *check, const struct change *change)
{
    if (!check->declare(change->address, change->size, change->tag))
        return false;
    if (!change->is_live)
        check->retire(change->address);
    return true;
}

static bool apply_held(struct bounds *bounds, const struct hrr_memory_check *check)
{
    bool succeeded = true;

    for (size_t i = 0; i < bounds->held_count; i++)
        succeeded &= apply(check, &bounds->held[i]);
    bounds->held_count = 0;
    return succeeded;
}

static bool hold(struct bounds *bounds, const struct hrr_memory_check *check, struct change change)
{
    change.allowed_start = change.address;
    change.allowed_end = change.address + change.size;
    for (size_t i = 0; i < bounds->held_count; i++) {
        const struct change *earlier = &bounds->held[i];

        if (earlier->allowed_start >= change.allowed_end ||
            earlier->allowed_end <= change.allowed_start)
            continue;
        if (earlier->allowed_start < change.allowed_start)
            change.allowed_start = earlier->allowed_start;
        if (earlier->allowed_end > change.allowed_end)
            change.allowed_end = earlier->allowed_end;
    }
    if (!HRR_ARRAY_RESERVE(bounds->held, bounds->held_capacity, bounds->held_count + 1))
        return false;
    bounds->held[bounds->held_count++] = change;
    return !change.is_live || check->declare(change.allowed_start,
                                             change.allowed_end - change.allowed_start, change.tag);
}

static bool change_bounds(const struct hrr_event *event, bool is_live)
{
    const struct hrr_memory_check *check = event->replay->softgpu;
    struct bounds *bounds = event->state;
    struct change change = {.address = event->allocation->live,
                            .size = event->allocation->size,
                            .tag = tag_of(event->allocation),
                            .is_live = is_live};
    bool is_quiet = hrr_running_is_empty(event->replay->running);

    bool succeeded =
        is_quiet ? apply_held(bounds, check) && apply(check, &change) : hold(bounds, check, change);
    return succeeded || hrr_replay_fail_memory(event->call);
}

static bool allocate(const struct hrr_event *event)
{
    return change_bounds(event, true);
}

static bool release(const struct hrr_event *event)
{
    return change_bounds(event, false);
}

/* Makes the changes that had to wait for running kernels, if those have finished. */
static bool settle(const struct hrr_event *event)
{
    struct bounds *bounds = event->state;

    bool succeeded = bounds->held_count == 0 || !hrr_running_is_empty(event->replay->running) ||
                     apply_held(bounds, event->replay->softgpu);
    return succeeded || hrr_replay_fail_memory(event->call);
}

const struct hrr_tool hrr_check_memory_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct bounds),
    .is_serial = true,
    .needs = HRR_NEED_SETTLING,
    .on = {[HRR_ON_PLAN_LAUNCH] = settle,
           [HRR_ON_WHOLE_GRAPH] = settle,
           [HRR_ON_ALLOCATE] = allocate,
           [HRR_ON_RELEASE] = release,
           [HRR_ON_FAULT] = explain_fault},
};
