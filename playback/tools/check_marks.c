/*
 * --check-memory for the pieces that an allocator has marked in its pools (include/hrr/marks.h).
 *
 * A kernel may touch what it has a pointer to, among its arguments or in what it has loaded. To
 * touch anything else, next to a piece that it has a pointer to, is to overrun that piece.
 *
 * A launch goes by the marks as they were when its arguments were set, which for a graph's node may
 * be long ago. So a later release does not count, and memory that was marked again is not checked.
 */
#include "common/arithmetic.h"
#include "common/pointers.h"
#include "playback/engine/launch/launch.h"
#include "playback/engine/launch/message.h"
#include "playback/engine/memory/memory.h"
#include "playback/engine/operations.h"
#include "playback/engine/tool.h"

#include <inttypes.h>
#include <stdlib.h>

struct marked_piece {
    uint64_t address; /* live */
    uint64_t size;
    uint64_t index;         /* of the call that marked it */
    uint64_t release_index; /* or HRR_NO_CALL */
};

/* A piece, or else the unmarked bytes between two, and the nearest pieces on either side. */
struct stretch {
    uint64_t start, end;
    const struct marked_piece *piece, *below, *above;
};

struct launch_reach {
    uint64_t index; /* of the call that set its arguments */
    /* The stretches that it has pointers to. The number is 1 for a piece that had been released. */
    struct hrr_range_map stretches;
};

struct mark_checker {
    struct hrr_map pools;     /* by the call that made the allocation: a range map of its pieces */
    uint64_t lowest, highest; /* of all pools */
    struct hrr_map launches;  /* by dispatch: struct launch_reach */
};

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->check_memory && replay->uses_end[HRR_API_hrr_mark_allocation];
}

static bool add_piece(struct mark_checker *checker, const struct hrr_allocation_origin *pool,
                      struct marked_piece piece, bool is_for_graph)
{
    struct hrr_range_map *pieces = hrr_map_object(&checker->pools, pool->index, sizeof *pieces);

    if (!pieces)
        return false;
    checker->lowest = checker->highest ? hrr_lesser(checker->lowest, pool->live) : pool->live;
    checker->highest = hrr_greater(checker->highest, pool->live + pool->size);
    hrr_range_map_remove_overlaps(pieces, piece.address, piece.size, free);
    /* A graph's own pool hands out pieces and takes them back, and its launches still fill them. */
    if (is_for_graph)
        return true;

    struct marked_piece *copy = malloc(sizeof *copy);
    if (copy && hrr_range_map_insert(pieces, piece.address, piece.size, copy, NULL)) {
        *copy = piece;
        return true;
    }
    free(copy);
    return false;
}

static struct marked_piece *piece_of(const struct hrr_range *range)
{
    return range ? range->pointer : NULL;
}

static bool follow_mark(const struct hrr_event *event)
{
    const struct hrr_operation *operation = event->call->operation;
    uint64_t index = event->call->recorded->index;
    struct mark_checker *checker = event->state;
    bool allocates = operation->meaning.effect == HRR_EFFECT_MARK_ALLOCATION;
    struct hrr_allocation_origin pool;

    if (allocates ? operation->size == 0 : operation->meaning.effect != HRR_EFFECT_MARK_RELEASE)
        return true;

    uint64_t address = hrr_replay_memory_to_live(event->replay, operation->address);
    if (!hrr_replay_memory_origin(event->replay, address, &pool) ||
        operation->size > pool.live + pool.size - address) {
        if (allocates)
            hrr_replay_note(event->call, HRR_SECTION_CAVEAT,
                            "its piece is not checked, since no one allocation holds it");
        return true;
    }
    if (allocates)
        return add_piece(checker, &pool,
                         (struct marked_piece){address, operation->size, index, HRR_NO_CALL},
                         event->replay->operations->model.graphs.captures > 0) ||
               hrr_replay_fail_memory(event->call);

    const struct hrr_range_map *pieces = hrr_map_get(&checker->pools, pool.index);
    struct marked_piece *piece = pieces ? piece_of(hrr_range_map_find(pieces, address)) : NULL;
    if (piece && piece->address == address && piece->release_index == HRR_NO_CALL)
        piece->release_index = index;
    return true;
}

/* False outside the pools. */
static bool find_stretch(const struct hrr_event *event, uint64_t address, struct stretch *stretch)
{
    const struct mark_checker *checker = event->state;
    const struct hrr_range_map *pieces;
    struct hrr_allocation_origin pool;

    if (address < checker->lowest || address >= checker->highest ||
        !hrr_replay_memory_origin(event->replay, address, &pool) ||
        !(pieces = hrr_map_get(&checker->pools, pool.index)))
        return false;

    const struct marked_piece *piece = piece_of(hrr_range_map_find(pieces, address));
    const struct marked_piece *below =
        piece_of(hrr_range_map_floor(pieces, piece ? piece->address - 1 : address));
    const struct marked_piece *above = piece_of(hrr_range_map_ceiling(pieces, address + 1));

    *stretch =
        (struct stretch){below ? below->address + below->size : pool.live,
                         above ? above->address : pool.live + pool.size, piece, below, above};
    if (piece) {
        stretch->start = piece->address;
        stretch->end = piece->address + piece->size;
    }
    return true;
}

static bool was_released(const struct marked_piece *piece, const struct launch_reach *reach)
{
    return piece && piece->release_index < reach->index;
}

static bool is_newer(const struct marked_piece *piece, const struct launch_reach *reach)
{
    return piece && piece->index > reach->index;
}

/* A pointer to the end of a live piece reaches it too, as a reverse iterator does. */
static bool note_pointer(const struct hrr_event *event, struct launch_reach *reach,
                         uint64_t pointer)
{
    struct stretch stretch;

    for (uint64_t address = pointer - 1; address <= pointer; address++) {
        if (hrr_range_map_find(&reach->stretches, address) ||
            !find_stretch(event, address, &stretch))
            continue;

        bool is_released = was_released(stretch.piece, reach);
        if ((address == pointer || (stretch.piece && !is_released)) &&
            !hrr_range_map_assign(&reach->stretches, stretch.start, stretch.end - stretch.start,
                                  is_released))
            return hrr_tool_fail_memory(event);
    }
    return true;
}

static bool begin_launch(const struct hrr_event *event)
{
    const struct hrr_launch *launch = event->launch;
    struct mark_checker *checker = event->state;
    struct launch_reach *reach =
        hrr_map_object(&checker->launches, (uintptr_t)launch->dispatch, sizeof *reach);
    uint64_t word;

    if (!reach)
        return hrr_replay_fail_memory(event->call);
    reach->index = event->call->recorded->index;
    for (size_t offset = 0;
         hrr_pointer_next(launch->arguments, launch->argument_size, &offset, &word);) {
        if (!note_pointer(event, reach, word))
            return false;
    }
    return true;
}

static bool end_launch(const struct hrr_event *event)
{
    struct mark_checker *checker = event->state;
    struct launch_reach *reach =
        hrr_map_get(&checker->launches, (uintptr_t)event->launch->dispatch);

    hrr_map_remove(&checker->launches, (uintptr_t)event->launch->dispatch);
    if (reach)
        hrr_range_map_free(&reach->stretches);
    free(reach);
    return true;
}

/* Neighbouring lanes may each load half of one. */
static bool note_loaded_pointers(const struct hrr_event *event, struct launch_reach *reach,
                                 const struct hrr_gpu_span *span)
{
    const struct hrr_gpu_transfer *transfer = event->transfer;
    const struct mark_checker *checker = event->state;
    uint64_t pair = 0;

    for (uint32_t offset = 0; offset < span->size; offset += sizeof(uint32_t)) {
        uint64_t word = *hrr_gpu_word(transfer, span->lane + offset / transfer->size,
                                      offset % transfer->size / sizeof(uint32_t));

        pair = word << 32 | pair >> 32;
        if (offset > 0 && pair >= checker->lowest && pair <= checker->highest &&
            !note_pointer(event, reach, pair))
            return false;
    }
    return true;
}

/* The piece that a kernel has run out of, given that it has no pointer to `stretch`. Or NULL. */
static const struct marked_piece *find_overrun(const struct launch_reach *reach,
                                               const struct stretch *stretch)
{
    const struct marked_piece *neighbours[] = {stretch->below, stretch->above};

    /* A newer piece may have taken the place of one that reached this far. */
    if (is_newer(stretch->piece, reach) || is_newer(stretch->below, reach) ||
        is_newer(stretch->above, reach))
        return NULL;
    for (size_t i = 0; i < 2; i++) {
        if (neighbours[i] && !was_released(neighbours[i], reach) &&
            hrr_range_map_find(&reach->stretches, neighbours[i]->address))
            return neighbours[i];
    }
    return NULL;
}

static void describe_piece(struct hrr_message *message, const struct marked_piece *piece,
                           const char *size_key, const char *index_key)
{
    hrr_message_add(message, "a %" PRIu64 "-byte piece that call %" PRIu64 " marked", piece->size,
                    piece->index);
    hrr_message_number(message, size_key, piece->size);
    hrr_message_number(message, index_key, piece->index);
}

/* With no `overrun` piece, the touched one had been released. */
static void report(const struct hrr_event *event, struct hrr_item_access access,
                   const struct marked_piece *overrun, const struct marked_piece *touched)
{
    const struct marked_piece *piece = overrun ? overrun : touched;
    bool is_before = access.address < piece->address;
    uint64_t offset = is_before ? piece->address - access.address : access.address - piece->address;
    struct hrr_message message;

    if (!hrr_message_begin(&message, event->replay, overrun ? "overrun" : "use_after_release",
                           &access.site, NULL))
        return;
    hrr_message_add(&message, "%s of %u bytes at offset %s%" PRIu64 " of ",
                    hrr_access_name(access.kind), access.size, is_before ? "-" : "", offset);
    hrr_message_string(&message, "access", hrr_access_name(access.kind));
    hrr_message_number(&message, is_before ? "bytes_before" : "offset", offset);
    describe_piece(&message, piece, "piece_size", "piece_index");
    if (!overrun) {
        hrr_message_add(&message, " and call %" PRIu64 " released", piece->release_index);
        hrr_message_number(&message, "release_index", piece->release_index);
    } else if (touched) {
        hrr_message_add(&message, ", which runs into ");
        describe_piece(&message, touched, "other_piece_size", "other_piece_index");
    }
    hrr_message_add(&message, "; ");
    hrr_message_site(&message, "", &access.site);
    hrr_message_send(&message);
}

static void check_span(const struct hrr_event *event, const struct launch_reach *reach,
                       const struct hrr_gpu_span *span)
{
    /* A scalar load may be wider than what the source asked for. */
    uint64_t end = span->address + (event->transfer->is_scalar ? 1 : span->size);
    struct stretch stretch;

    for (uint64_t address = span->address; address < end; address = stretch.end) {
        const struct hrr_range *known = hrr_range_map_find(&reach->stretches, address);

        if (known && !known->number) {
            stretch.end = known->start + known->size;
            continue;
        }
        if (!find_stretch(event, address, &stretch))
            return;

        const struct marked_piece *overrun = known ? NULL : find_overrun(reach, &stretch);
        if (overrun || was_released(stretch.piece, reach)) {
            report(event, hrr_item_access_at(event->transfer, span, address), overrun,
                   stretch.piece);
            return;
        }
    }
}

/* Its address comes from a descriptor, where it does not look like a pointer. */
static bool uses_texture(const struct hrr_gpu_transfer *transfer)
{
    return strstr(transfer->site.instruction, "image_") ||
           strstr(transfer->site.instruction, "_format_");
}

static bool check(const struct hrr_event *event)
{
    const struct hrr_gpu_transfer *transfer = event->transfer;
    const struct mark_checker *checker = event->state;
    struct launch_reach *reach =
        hrr_map_get(&checker->launches, (uintptr_t)transfer->site.dispatch);
    bool loads_words = transfer->kind == HRR_GPU_READ && transfer->size % sizeof(uint32_t) == 0;

    if (!reach || uses_texture(transfer))
        return true;
    for (size_t i = 0; i < transfer->span_count; i++) {
        if (transfer->spans[i].space != HRR_SPACE_GLOBAL)
            continue;
        check_span(event, reach, &transfer->spans[i]);
        if (loads_words && !note_loaded_pointers(event, reach, &transfer->spans[i]))
            return false;
    }
    return true;
}

const struct hrr_tool hrr_check_marks_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct mark_checker),
    .is_serial = true,
    .needs = HRR_NEED_SETTLING,
    .gpu_checks = HRR_CHECK_ACCESSES,
    .on = {[HRR_ON_RETURN] = follow_mark,
           [HRR_ON_PLAN_LAUNCH] = begin_launch,
           [HRR_ON_ACCESS] = check,
           [HRR_ON_LAUNCHED] = end_launch,
           [HRR_ON_LAUNCH_FAILED] = end_launch},
};
