#include "playback/engine/memory/checks.h"

#include "common/arithmetic.h"
#include "playback/engine/memory/mismatch.h"
#include "playback/engine/memory/pointers.h"
#include "playback/engine/memory/unwritten.h"
#include "playback/engine/probe.h"

#include <stdlib.h>
#include <string.h>

struct check {
    struct hrr_replay_call *call;
    const struct hrr_live_box *target;
    uint8_t *piece;
    struct hrr_comparison total;
};

void hrr_check_piece(struct hrr_replay_call *call, const struct hrr_result_piece *piece,
                     struct hrr_comparison *total)
{
    struct hrr_replay_memory *memory = call->replay->memory;
    struct hrr_comparison comparison = {0};
    hrr_probe_look(call, piece);
    hrr_unwritten_leave_out(memory->unwritten, call, piece);
    if (!hrr_tolerance_compare(&memory->tolerance, piece->expected, piece->actual, piece->size,
                               &comparison) &&
        (total->mismatches == 0 || piece->offset + comparison.first_offset < total->first_offset)) {
        hrr_witness_take(call, piece, &memory->tolerance, comparison.first_offset);
        total->first_offset = piece->offset + comparison.first_offset;
        total->expected = comparison.expected;
        total->actual = comparison.actual;
    }
    if (comparison.largest_error > total->largest_error)
        total->largest_error = comparison.largest_error;
    total->mismatches += comparison.mismatches;
    memory->tolerated += comparison.tolerated;
    if (comparison.ambiguous > 0)
        hrr_replay_note(call, HRR_SECTION_DOUBT, HRR_AMBIGUITY_TEXT);
}

static bool compare_stored(const void *data, size_t size, uint64_t offset, void *context,
                           struct hrr_error *error)
{
    struct check *check = context;
    (void)error;
    hrr_box_gather(&check->target->box, check->target->live, offset, check->piece, size);
    if (memcmp(data, check->piece, size) == 0)
        return true;
    hrr_pointers_restore(check->call, data, check->piece, size);
    hrr_check_piece(check->call,
                    &(struct hrr_result_piece){
                        .box = check->target->box,
                        .live = (uintptr_t)check->target->live,
                        .offset = offset,
                        .size = size,
                        .expected = data,
                        .actual = check->piece,
                    },
                    &check->total);
    return true;
}

bool hrr_check_download(struct hrr_replay_call *call, const struct hrr_attachment *download,
                        const struct hrr_live_box *target)
{
    struct check check = {.call = call,
                          .target = target,
                          .piece = malloc(hrr_lesser(download->data.size, HRR_PAYLOAD_PIECE))};
    if (!check.piece)
        return hrr_replay_fail_memory(call);
    struct hrr_error error;
    bool read =
        hrr_payload_stream(call->replay->process, target->payload, compare_stored, &check, &error);
    free(check.piece);
    if (!read)
        return hrr_replay_fail(call, &error);
    hrr_report_check(call->replay->report, check.total.mismatches == 0, target->payload->size);
    if (check.total.mismatches) {
        const struct hrr_box *source =
            download->source.start || download->variable ? &download->source : &download->box;
        hrr_mismatch_report(call, &(struct hrr_mismatch){
                                      .subject = "the download",
                                      .size = download->data.size,
                                      .comparison = check.total,
                                      .variable = download->variable,
                                      .address = hrr_box_address(source, check.total.first_offset),
                                  });
    }
    return true;
}
