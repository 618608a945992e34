/* The pointers in a kernel's arguments. */
#include "playback/engine/devices.h"
#include "playback/engine/handles.h"
#include "playback/engine/memory/memory.h"
#include "playback/engine/memory/pointers.h"
#include "playback/kernel_name.h"

#include <string.h>

/* Values outside these are flags, whatever the argument's type. */
#define LOWEST_ADDRESS (UINT64_C(1) << 20)
#define ADDRESS_LIMIT (UINT64_C(1) << 47)

#define SHIFT_LIMIT                                                                                \
    256               /* a pointer this close to the next allocation may be meant for that one     \
                       */
#define HALF_LIMIT 64 /* arguments beyond these are not tried as halves of an address */

struct argument {
    size_t number;
    uint8_t *bytes;
    size_t size;
    bool is_pointer;
};

static bool find_argument(const struct hrr_kernel_layout *layout, size_t number, uint8_t *data,
                          size_t size, struct argument *argument)
{
    const struct hrr_argument_layout *place = &layout->arguments[number];
    if (place->offset > size || place->size > size - place->offset)
        return false;
    *argument = (struct argument){number, data + place->offset, place->size, place->is_pointer};
    return true;
}

static void mark_launch(const struct hrr_replay_call *call, struct hrr_counterpart *allocation)
{
    const struct hrr_replay_call *outermost = call->parent ? call->parent : call;
    struct hrr_launch_mark mark = {outermost->recorded->index, call->kernel};
    uint64_t count = allocation->launch_count;
    if (count && allocation->launches[(count - 1) % HRR_RECENT_LAUNCHES].index == mark.index)
        return;
    allocation->launches[allocation->launch_count++ % HRR_RECENT_LAUNCHES] = mark;
}

/* The compiler marks a texture or surface object as a pointer, like any other. */
static bool is_device_handle(const struct hrr_replay_call *call, uint64_t word)
{
    uint64_t live;
    return hrr_handles_find(call->replay->handles, HRR_HANDLE_TEXTURE, word, &live) ||
           hrr_handles_find(call->replay->handles, HRR_HANDLE_SURFACE, word, &live);
}

/*
 * A pointer into no allocation may be unused, or shifted by a first index, and then no check
 * fails. So it only explains a failure.
 */
static void suspect_stray(struct hrr_replay_call *call, const struct argument *argument,
                          uint64_t word)
{
    const struct hrr_counterpart *near =
        hrr_counterparts_near(&call->replay->memory->allocations, word);
    /* A struct's padding and its host pointers look just the same, and no kernel follows those. */
    bool is_suspect = near ? hrr_counterpart_has_moved(near)
                           : argument->is_pointer && word >= LOWEST_ADDRESS && word < ADDRESS_LIMIT;
    bool may_be_pageable = argument->is_pointer && word >= LOWEST_ADDRESS && word < ADDRESS_LIMIT &&
                           hrr_recorded_with_xnack(call->replay);
    if (!(is_suspect || may_be_pageable) || call->recorded_status != 0 ||
        is_device_handle(call, word))
        return;
    if (may_be_pageable) {
        hrr_replay_note(call, near ? HRR_SECTION_SUSPECT : HRR_SECTION_UNRESOLVED,
                        "argument %zu lies in no allocation: " HRR_XNACK_CAUSE, argument->number);
        call->replay->met_pageable = true;
        /* The kernel could overwrite whatever this process has there. */
        if (!near)
            hrr_report_stop(call->replay->report);
        return;
    }
    hrr_replay_note(call, HRR_SECTION_SUSPECT,
                    "argument %zu of %s points to memory that no replayed call allocated, or that "
                    "was freed: --check-memory shows whether the kernel uses it",
                    argument->number,
                    call->kernel ? hrr_kernel_name_of(call->replay->process, call->kernel).text
                                 : "a kernel");
}

/* Whether it may be a shifted pointer to the next allocation, which has moved elsewhere. */
static bool is_torn(const struct hrr_counterparts *table, const struct hrr_counterpart *allocation,
                    uint64_t word)
{
    const struct hrr_range *next = hrr_range_map_ceiling(&table->by_recorded.ranges, word);
    return next && next->start - word <= SHIFT_LIMIT && word != allocation->recorded.start &&
           hrr_counterpart_live(next->pointer, word) != hrr_counterpart_live(allocation, word);
}

/* Returns whether it is declared as a pointer, and leads to memory that has moved. */
static bool inspect(struct hrr_replay_call *call, const struct argument *argument)
{
    bool moved = false;
    uint64_t word;
    for (size_t offset = 0; offset + sizeof word <= argument->size; offset += sizeof word) {
        memcpy(&word, argument->bytes + offset, sizeof word);
        struct hrr_counterpart *allocation =
            word < LOWEST_ADDRESS
                ? NULL
                : hrr_counterparts_resolve(&call->replay->memory->allocations, word);
        if (allocation)
            mark_launch(call, allocation);
        else
            suspect_stray(call, argument, word);
        if (allocation && is_torn(&call->replay->memory->allocations, allocation, word))
            hrr_pointers_note_guess(call);
        moved = allocation && hrr_counterpart_has_moved(allocation);
    }
    return moved && argument->is_pointer;
}

/* Translates two arguments if together they are a live address. */
static bool join_halves(struct hrr_replay_call *call, const struct argument *low,
                        const struct argument *high)
{
    uint32_t halves[2];
    memcpy(&halves[0], low->bytes, sizeof halves[0]);
    memcpy(&halves[1], high->bytes, sizeof halves[1]);
    uint64_t word = (uint64_t)halves[1] << 32 | halves[0];
    struct hrr_counterpart *allocation =
        hrr_counterparts_resolve(&call->replay->memory->allocations, word);
    if (!allocation)
        return false;
    mark_launch(call, allocation);
    /* Low then high, side by side, is a word like any other. */
    if (low->bytes + low->size != high->bytes && hrr_counterpart_has_moved(allocation)) {
        hrr_pointers_note_guess(call);
        word = hrr_counterpart_live(allocation, word);
        memcpy(halves, &word, sizeof word);
        memcpy(low->bytes, &halves[0], sizeof halves[0]);
        memcpy(high->bytes, &halves[1], sizeof halves[1]);
    }
    return true;
}

/* An address may come as two 32-bit arguments, in any order. The nearest that fit are paired. */
static void translate_halves(struct hrr_replay_call *call, const struct hrr_kernel_layout *layout,
                             uint64_t halves, uint64_t highs, uint8_t *data, size_t size)
{
    for (size_t distance = 1; distance < HALF_LIMIT && (highs & halves); distance++) {
        for (size_t i = 0; i < 2 * HALF_LIMIT; i++) {
            size_t high_number = i % HALF_LIMIT;
            size_t low_number = i < HALF_LIMIT ? high_number - distance : high_number + distance;
            struct argument low;
            struct argument high;
            if (low_number < HALF_LIMIT && (highs & halves) >> high_number & 1 &&
                halves >> low_number & 1 && find_argument(layout, low_number, data, size, &low) &&
                find_argument(layout, high_number, data, size, &high) &&
                join_halves(call, &low, &high))
                halves &= ~(UINT64_C(1) << low_number | UINT64_C(1) << high_number);
        }
    }
}

static bool may_be_high_half(const struct hrr_counterparts *table, const struct argument *argument)
{
    uint32_t half;
    memcpy(&half, argument->bytes, sizeof half);
    return table->moved_span && half >= table->moved_low >> 32 &&
           half <= (table->moved_low + table->moved_span) >> 32 && half != 0;
}

/* A kernel that uses freed memory should fault where it lay, so that the report can name it. */
static void translate_stale(const struct hrr_counterparts *table, uint8_t *data, size_t size)
{
    uint64_t word;
    for (size_t offset = 0; table->freed.ranges.count && offset + sizeof word <= size;
         offset += sizeof word) {
        memcpy(&word, data + offset, sizeof word);
        const struct hrr_counterpart *freed = hrr_counterparts_resolve_freed(table, word);
        if (!freed || hrr_counterparts_resolve(table, word) ||
            hrr_counterparts_find_live(table, word))
            continue;
        word = hrr_counterpart_live(freed, word);
        if (!hrr_counterparts_find_live(table, word))
            memcpy(data + offset, &word, sizeof word);
    }
}

/* A pointer just outside an allocation moves with it. `recorded` holds the untranslated bytes. */
static void translate_shifted(struct hrr_replay_call *call, const struct hrr_kernel_layout *layout,
                              uint8_t *recorded, uint8_t *data, size_t size)
{
    const struct hrr_counterparts *table = &call->replay->memory->allocations;
    struct argument argument;
    uint64_t word;
    for (size_t i = 0; layout && i < layout->argument_count; i++) {
        if (!find_argument(layout, i, recorded, size, &argument) || !argument.is_pointer)
            continue;
        memcpy(&word, argument.bytes, sizeof word);
        const struct hrr_counterpart *near =
            hrr_counterparts_resolve(table, word) ? NULL : hrr_counterparts_near(table, word);
        if (near && !is_device_handle(call, word)) {
            word = hrr_counterpart_live(near, word);
            memcpy(data + (argument.bytes - recorded), &word, sizeof word);
        }
    }
}

bool hrr_replay_memory_arguments(struct hrr_replay_call *call,
                                 const struct hrr_kernel_layout *layout, void *data, size_t size)
{
    struct argument argument = {.bytes = data, .size = size};
    uint64_t halves = 0;
    uint64_t highs = 0;
    size_t declared = 0;
    if (!layout)
        inspect(call, &argument);
    for (size_t i = 0; layout && i < layout->argument_count; i++) {
        if (!find_argument(layout, i, data, size, &argument))
            continue;
        declared += inspect(call, &argument);
        if (argument.size == sizeof(uint32_t) && i < HALF_LIMIT) {
            halves |= UINT64_C(1) << i;
            highs |= (uint64_t)may_be_high_half(&call->replay->memory->allocations, &argument) << i;
        }
    }
    const struct hrr_counterparts *table = &call->replay->memory->allocations;
    uint8_t *recorded = table->moved_span ? hrr_replay_scratch(call, size) : NULL;
    if (recorded)
        memcpy(recorded, data, size);
    else if (table->moved_span)
        return false;
    translate_halves(call, layout, halves, highs, data, size);
    if (hrr_pointers_translate_arguments(call, data, size) > declared)
        hrr_pointers_note_guess(call);
    translate_stale(table, data, size);
    if (recorded)
        translate_shifted(call, layout, recorded, data, size);
    return !hrr_report_stopped(call->replay->report);
}
