#include "playback/tools/strays.h"

#include "archive/notes.h"
#include "common/array.h"
#include "playback/options.h"

#include <inttypes.h>
#include <stdio.h>

#define NOTE "isolated"

void hrr_strays_note(const struct hrr_snapshot *snapshot, struct hrr_writer *writer)
{
    struct hrr_encoder note = {0};

    hrr_put_list(hrr_put_key(&note, "checked"));
    for (size_t i = 0; i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];

        if (!piece->after)
            continue;
        hrr_put_record(&note);
        hrr_put_address(hrr_put_key(&note, "address"), piece->address);
        hrr_put_unsigned(hrr_put_key(&note, "size"), piece->size);
        hrr_put_end(&note);
    }
    hrr_put_end(&note);
    hrr_writer_note(writer, NOTE, &note);
}

bool hrr_strays_are_possible(const struct hrr_replay *replay)
{
    return replay->options->replace_kernel.count > 0 && hrr_note_next(replay->process, NOTE, NULL);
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
static size_t find_stray(struct hrr_replay *replay, const struct hrr_range_map *checked,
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

static void report_stray(struct hrr_replay_call *call, const struct hrr_piece *piece, size_t place)
{
    const struct hrr_region *region = &piece->region;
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

bool hrr_strays_check(const struct hrr_snapshot *snapshot)
{
    struct hrr_replay_call *call = snapshot->launch->call;
    struct hrr_range_map checked = {0};
    struct hrr_error error;
    bool succeeded = read_checked(call->replay, &checked, &error) || hrr_replay_fail(call, &error);

    for (size_t i = 0; succeeded && i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];
        size_t place = piece->after ? find_stray(call->replay, &checked, piece) : piece->size;

        if (place < piece->size) {
            report_stray(call, piece, place);
            break;
        }
    }
    hrr_range_map_free(&checked);
    return succeeded;
}
