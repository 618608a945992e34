/*
 * An archive that --isolate made of touched pages checks only what its kernel wrote. A replacement
 * may write elsewhere too, so the archive notes what it checks, and this tool watches the rest.
 */
#include "archive/notes.h"
#include "common/array.h"

#include "playback/engine/launch/snapshot.h"
#include "playback/engine/memory/memory.h"
#include <inttypes.h>
#include <stdio.h>

#define NOTE "isolated"

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->replace_kernel.count > 0 &&
           hrr_value_find(hrr_note_next(replay->process, NOTE, NULL), "checked");
}

static bool read_checked(const struct hrr_replay *replay, struct hrr_range_map *checked,
                         struct hrr_error *error)
{
    const struct hrr_value *ranges =
        hrr_value_find(hrr_note_next(replay->process, NOTE, NULL), "checked");

    for (size_t i = 0; i < hrr_value_count(ranges); i++) {
        const struct hrr_value *range = hrr_value_at(ranges, i);

        if (!hrr_range_map_insert(checked, hrr_note_number(range, "address"),
                                  hrr_note_number(range, "size"), NULL, error))
            return hrr_fail_within(error, "cannot read what the isolated kernel wrote");
    }
    return true;
}

/* The offset in the piece of its first change that is not checked, or else its size. */
static size_t find_unchecked(struct hrr_replay *replay, const struct hrr_range_map *checked,
                             const struct hrr_piece *piece)
{
    struct hrr_allocation_origin origin;
    /* A global that the isolated kernel never touched has no recorded address. */
    bool is_recorded = hrr_replay_memory_origin(replay, piece->address, &origin);
    uint64_t recorded = is_recorded ? origin.recorded + (piece->address - origin.live) : 0;

    for (size_t offset = 0; offset < piece->size;) {
        if (piece->before[offset] == piece->after[offset]) {
            offset++;
            continue;
        }
        const struct hrr_range *range =
            is_recorded ? hrr_range_map_find(checked, recorded + offset) : NULL;
        if (!range)
            return offset;
        offset = range->start + range->size - recorded;
    }
    return piece->size;
}

static void report_write(struct hrr_replay_call *call, const struct hrr_piece *piece, size_t place)
{
    const struct hrr_reachable *region = &piece->region;
    uint64_t offset = piece->address + place - region->address;
    const struct hrr_detail details[] = {{"offset", NULL, offset}};
    char owner[256];
    char text[512];

    if (region->global)
        snprintf(owner, sizeof owner, "the variable %.200s", region->global);
    else
        snprintf(owner, sizeof owner, "a %" PRIu64 "-byte allocation at 0x%" PRIx64, region->size,
                 region->identity);
    snprintf(text, sizeof text,
             "the replacement changed memory that the isolated kernel left alone, first at offset "
             "%" PRIu64 " of %s",
             offset, owner);
    hrr_replay_add(call, HRR_SECTION_MISMATCH, text, details, HRR_COUNT(details));
}

static bool check(const struct hrr_event *event)
{
    const struct hrr_snapshot *snapshot = event->launch->snapshot;
    struct hrr_replay_call *call = event->call;
    struct hrr_range_map checked = {0};
    struct hrr_error error;
    bool succeeded = read_checked(call->replay, &checked, &error) || hrr_replay_fail(call, &error);

    for (size_t i = 0; succeeded && i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];
        size_t place = piece->after ? find_unchecked(call->replay, &checked, piece) : piece->size;

        if (place < piece->size) {
            report_write(call, piece, place);
            break;
        }
    }
    hrr_range_map_free(&checked);
    return succeeded;
}

const struct hrr_tool hrr_unchecked_writes_tool = {
    .is_wanted = is_wanted,
    .needs = HRR_NEED_CHANGES,
    .on = {[HRR_ON_LAUNCHED] = check},
};
