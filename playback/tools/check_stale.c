/*
 * --check-memory for an address that was kept past its release, and that a new allocation has
 * taken.
 *
 * A pointer is stale if it is older than the allocation that it points into: it is an argument of a
 * graph's node that was set before, or it lies in a page that nothing has written since. A kernel
 * that has such a pointer into an allocation, and no fresh one, must not touch that allocation.
 */
#include "common/arithmetic.h"
#include "common/array.h"
#include "common/pointers.h"
#include "common/range_map.h"
#include "playback/engine/launch/message.h"
#include "playback/engine/memory/memory.h"

#include <inttypes.h>
#include <string.h>

struct release {
    struct hrr_allocation_origin allocation;
    uint64_t index;
    const char *api;
};

struct staleness {
    struct release *releases; /* in order */
    size_t release_count;
    size_t release_capacity;
    struct hrr_range_map released; /* every address that has been */
    struct hrr_range_map
        reused; /* live allocations at such addresses, to the calls that made them */
    struct hrr_range_map written; /* whole pages, to the last call that wrote there */

    /* The launch that is running, and for each reused allocation, what it has that points there. */
    const struct hrr_dispatch *dispatch;
    struct hrr_map pointers; /* FRESH, or the place of a release, from 1 */
    bool has_stale_pointer;
};

#define FRESH UINT64_MAX

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->check_memory;
}

static bool allocate(const struct hrr_event *event)
{
    const struct hrr_allocation_origin *allocation = event->allocation;
    struct staleness *state = event->state;

    /* Programs map new memory at an old address on purpose. */
    return event->call->function->effect == HRR_EFFECT_MAP ||
           !hrr_range_map_overlap(&state->released, allocation->live, allocation->size) ||
           hrr_range_map_assign(&state->reused, allocation->live, allocation->size,
                                event->call->recorded->index) ||
           hrr_tool_fail_memory(event);
}

static bool release(const struct hrr_event *event)
{
    const struct hrr_allocation_origin *allocation = event->allocation;
    struct staleness *state = event->state;

    if (!HRR_ARRAY_RESERVE(state->releases, state->release_capacity, state->release_count + 1))
        return hrr_tool_fail_memory(event);
    state->releases[state->release_count++] =
        (struct release){*allocation, event->call->recorded->index, event->call->function->name};
    return (hrr_range_map_erase(&state->reused, allocation->live, allocation->size) &&
            hrr_range_map_assign(&state->released, allocation->live, allocation->size, 0)) ||
           hrr_tool_fail_memory(event);
}

/* The place, from 1, of the release of what held `address` at call `index`. 0 for none. */
static size_t find_release(const struct staleness *state, uint64_t address, uint64_t index)
{
    for (size_t i = state->release_count; i > 0 && state->releases[i - 1].index > index; i--) {
        const struct hrr_allocation_origin *allocation = &state->releases[i - 1].allocation;

        if (address - allocation->live < allocation->size && allocation->index <= index)
            return i;
    }
    return 0;
}

/* The launch has `pointer`, which dates from call `index`. */
static bool note_pointer(struct staleness *state, const struct hrr_range *target, uint64_t pointer,
                         uint64_t index)
{
    struct hrr_map_entry *entry = hrr_map_insert(&state->pointers, target->start);

    if (entry && index >= target->number)
        entry->number = FRESH;
    else if (entry && !entry->number)
        entry->number = find_release(state, pointer, index);
    state->has_stale_pointer |= entry && entry->number && entry->number != FRESH;
    return entry != NULL;
}

static bool plan(const struct hrr_event *event)
{
    const struct hrr_launch *launch = event->launch;
    struct staleness *state = event->state;
    bool succeeded = true;
    uint64_t word;

    state->dispatch = launch->dispatch;
    state->has_stale_pointer = false;
    hrr_map_free(&state->pointers);
    for (size_t offset = 0; offset + sizeof word <= launch->argument_size; offset += sizeof word) {
        memcpy(&word, launch->arguments + offset, sizeof word);
        const struct hrr_range *target = hrr_range_map_find(&state->reused, word);

        succeeded &= !target || note_pointer(state, target, word, event->call->recorded->index);
    }
    return succeeded || hrr_tool_fail_memory(event);
}

static bool note_write(struct staleness *state, uint64_t address, uint64_t size, uint64_t index)
{
    const struct hrr_range *known = hrr_range_map_find(&state->written, address);
    uint64_t start = hrr_round_down(address, HRR_PAGE);

    if (size == 0 ||
        (known && known->number == index && address + size <= known->start + known->size))
        return true;
    return hrr_range_map_assign(&state->written, start,
                                hrr_round_up(address + size, HRR_PAGE) - start, index);
}

static bool copy(const struct hrr_event *event)
{
    const struct hrr_box *to = &event->copy->to.box;
    struct staleness *state = event->state;

    return !to->width ||
           note_write(state, to->start, hrr_box_extent(to),
                      hrr_replay_position(event->call).index) ||
           hrr_tool_fail_memory(event);
}

/* What its nodes write goes unseen, so every pointer in memory may be fresh from now on. */
static bool whole_graph(const struct hrr_event *event)
{
    struct staleness *state = event->state;

    hrr_range_map_free(&state->written);
    return true;
}

static void describe_release(struct hrr_message *message, const struct release *release)
{
    hrr_message_add(message, "call %" PRIu64 " freed it (%s)", release->index, release->api);
    hrr_message_number(message, "release_index", release->index);
}

static void report(const struct hrr_event *event, const struct hrr_gpu_span *span,
                   const struct release *release)
{
    struct hrr_item_access access = hrr_item_access_at(event->transfer, span, span->address);
    struct hrr_message message;

    if (!hrr_message_begin(&message, event->replay, "stale_address", &access.site, NULL))
        return;
    hrr_message_add(&message, "%s through a stale pointer to ", hrr_access_name(access.kind));
    hrr_message_allocation(&message, "", &release->allocation);
    hrr_message_add(&message, ": ");
    describe_release(&message, release);
    hrr_message_add(&message, ", and the address is now ");
    hrr_message_memory(&message, "new_", &access);
    hrr_message_add(&message, "; ");
    hrr_message_site(&message, "", &access.site);
    hrr_message_string(&message, "access", hrr_access_name(access.kind));
    hrr_message_send(&message);
}

static bool note_loaded_pointers(const struct hrr_event *event, const struct hrr_gpu_span *span)
{
    const struct hrr_gpu_transfer *transfer = event->transfer;
    struct staleness *state = event->state;
    struct hrr_allocation_origin holder;

    for (uint32_t offset = 0; offset < span->size; offset += sizeof(uint64_t)) {
        unsigned lane = span->lane + offset / transfer->size;
        unsigned word = offset % transfer->size / 4;
        uint64_t high = *hrr_gpu_word(transfer, lane, word + 1);
        uint64_t pointer = high << 32 | *hrr_gpu_word(transfer, lane, word);
        const struct hrr_range *target =
            hrr_may_be_pointer(pointer) ? hrr_range_map_find(&state->reused, pointer) : NULL;

        /* The launch's own arguments lie in no allocation. */
        if (!target || !hrr_replay_memory_origin(event->replay, span->address + offset, &holder))
            continue;
        const struct hrr_range *page = hrr_range_map_find(&state->written, span->address + offset);
        if (!note_pointer(state, target, pointer,
                          page && !holder.host && page->number > holder.index ? page->number
                                                                              : FRESH))
            return false;
    }
    return true;
}

static bool check(const struct hrr_event *event)
{
    const struct hrr_gpu_transfer *transfer = event->transfer;
    const struct hrr_dispatch *dispatch = transfer->site.dispatch;
    struct staleness *state = event->state;
    bool succeeded = true;

    for (size_t i = 0; i < transfer->span_count; i++) {
        const struct hrr_gpu_span *span = &transfer->spans[i];

        if (span->space != HRR_SPACE_GLOBAL)
            continue;
        if (transfer->kind != HRR_GPU_READ)
            succeeded &= note_write(state, span->address, span->size,
                                    dispatch == state->dispatch ? dispatch->position.index : FRESH);
        if (dispatch != state->dispatch || state->reused.count == 0)
            continue;
        if (transfer->kind == HRR_GPU_READ && transfer->size % sizeof(uint64_t) == 0)
            succeeded &= note_loaded_pointers(event, span);

        const struct hrr_range *target =
            state->has_stale_pointer ? hrr_range_map_find(&state->reused, span->address) : NULL;
        const struct hrr_map_entry *entry =
            target ? hrr_map_find(&state->pointers, target->start) : NULL;
        if (entry && entry->number && entry->number != FRESH)
            report(event, span, &state->releases[entry->number - 1]);
    }
    return succeeded || hrr_tool_fail_memory(event);
}

/* A fault in memory that is still free names the call that freed it. */
static bool explain_fault(const struct hrr_event *event)
{
    struct staleness *state = event->state;

    size_t place = event->fault->kind == HRR_GPU_FAULT_FREED
                       ? find_release(state, event->allocation->live, event->allocation->index)
                       : 0;
    if (place) {
        hrr_message_add(event->message, "; ");
        describe_release(event->message, &state->releases[place - 1]);
    }
    return true;
}

const struct hrr_tool hrr_check_stale_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct staleness),
    .is_serial = true,
    .needs = HRR_NEED_SETTLING,
    .gpu_checks = HRR_CHECK_ACCESSES,
    .on = {[HRR_ON_ALLOCATE] = allocate,
           [HRR_ON_RELEASE] = release,
           [HRR_ON_PLAN_LAUNCH] = plan,
           [HRR_ON_COPY] = copy,
           [HRR_ON_WHOLE_GRAPH] = whole_graph,
           [HRR_ON_ACCESS] = check,
           [HRR_ON_FAULT_TEXT] = explain_fault},
};
