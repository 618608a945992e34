#include "playback/engine/memory/checks.h"

#include "archive/notes.h"
#include "common/arithmetic.h"
#include "playback/engine/memory/mismatch.h"
#include "playback/engine/memory/pointers.h"

#include <stdlib.h>
#include <string.h>

struct check {
    struct hrr_replay_call *call;
    const struct hrr_live_box *target;
    uint8_t *piece;
    struct hrr_comparison total;
};

static bool start(struct check *check)
{
    uint64_t size = hrr_box_size(&check->target->box);
    check->piece = malloc(hrr_lesser(size, HRR_PAYLOAD_PIECE));
    return check->piece || hrr_replay_fail_memory(check->call);
}

static void compare_piece(struct check *check, const void *expected, size_t size, uint64_t offset)
{
    struct hrr_replay_memory *memory = check->call->replay->memory;
    hrr_box_gather(&check->target->box, check->target->live, offset, check->piece, size);
    if (memcmp(expected, check->piece, size) == 0)
        return;
    hrr_pointers_restore(check->call, expected, check->piece, size);
    struct hrr_comparison comparison = {0};
    if (!hrr_tolerance_compare(&memory->tolerance, expected, check->piece, size, &comparison) &&
        check->total.mismatches == 0) {
        check->total.first_offset = offset + comparison.first_offset;
        check->total.expected = comparison.expected;
        check->total.actual = comparison.actual;
    }
    if (comparison.largest_error > check->total.largest_error)
        check->total.largest_error = comparison.largest_error;
    check->total.mismatches += comparison.mismatches;
    memory->tolerated += comparison.tolerated;
}

static bool compare_stored(const void *data, size_t size, uint64_t offset, void *context,
                           struct hrr_error *error)
{
    (void)error;
    compare_piece(context, data, size, offset);
    return true;
}

static void find_source(const struct hrr_value *download, const struct hrr_box *host,
                        struct hrr_mismatch *mismatch)
{
    uint64_t offset = mismatch->comparison.first_offset;
    mismatch->variable = hrr_note_number(download, "variable");
    if (mismatch->variable) {
        mismatch->address = hrr_note_number(download, "source_offset") + offset;
        return;
    }
    struct hrr_box source = {
        .start = hrr_note_number(download, "source"),
        .width = hrr_note_number(download, "source_width"),
        .rows = hrr_note_number(download, "source_rows"),
        .pitch = hrr_note_number(download, "source_pitch"),
        .slice_pitch = hrr_note_number(download, "source_slice_pitch"),
    };
    if (!source.start)
        source = *host;
    mismatch->address =
        source.width && source.rows ? hrr_box_address(&source, offset) : source.start + offset;
}

bool hrr_check_download(struct hrr_replay_call *call, const struct hrr_value *download,
                        const struct hrr_live_box *target)
{
    struct check check = {.call = call, .target = target};
    if (!start(&check))
        return false;
    struct hrr_error error;
    bool read =
        hrr_payload_stream(call->replay->process, target->payload, compare_stored, &check, &error);
    free(check.piece);
    if (!read)
        return hrr_replay_fail(call, &error);
    hrr_report_check(call->replay->report, check.total.mismatches == 0, target->payload->size);
    if (check.total.mismatches) {
        struct hrr_mismatch mismatch = {
            .subject = "the download", .size = target->payload->size, .comparison = check.total};
        find_source(download, &target->box, &mismatch);
        hrr_mismatch_report(call, &mismatch);
    }
    return true;
}

static bool compare_mirror(struct check *check, const uint8_t *mirror)
{
    uint64_t size = check->target->box.width;
    if (!start(check))
        return false;
    for (uint64_t offset = 0; offset < size; offset += HRR_PAYLOAD_PIECE)
        compare_piece(check, mirror + offset, hrr_lesser(size - offset, HRR_PAYLOAD_PIECE), offset);
    free(check->piece);
    return true;
}

bool hrr_check_mirror(struct hrr_replay_call *call, struct hrr_allocation *allocation,
                      const struct hrr_box *part, uint64_t checked)
{
    struct hrr_live_box target = {
        .box = *part, .live = hrr_pointer_to(hrr_allocation_live(allocation, part->start))};
    const uint8_t *mirror = allocation->mirror + (part->start - allocation->origin.recorded);
    struct check check = {.call = call, .target = &target};
    if (!compare_mirror(&check, mirror))
        return false;
    if (check.total.mismatches == 0) {
        if (checked)
            hrr_report_check(call->replay->report, true, checked);
        return true;
    }
    hrr_report_check(call->replay->report, false, part->width);
    hrr_mismatch_report(call, &(struct hrr_mismatch){
                                  .subject = "host memory that the GPU reaches",
                                  .size = part->width,
                                  .comparison = check.total,
                                  .address = part->start + check.total.first_offset,
                                  .shared = true,
                              });
    return true;
}

bool hrr_check_untouched(struct hrr_replay_call *call, const struct hrr_live_box *target,
                         bool *untouched)
{
    struct check check = {.call = call, .target = target};
    if (!compare_mirror(&check, target->mirror))
        return false;
    *untouched = check.total.mismatches == 0;
    return true;
}
