#include "playback/engine/memory/shared/results.h"

#include "playback/engine/memory/checks.h"
#include "playback/engine/memory/mismatch.h"
#include "playback/engine/memory/pointers.h"

#include <string.h>

/* Chooses the bytes whose marks have `value` under `mask`. */
struct choice {
    uint32_t mask, value;
    uint32_t skipped;     /* of those, bytes with one of these marks are cleared and not compared */
    uint32_t required;    /* and so are those that lack this one */
    bool keeps_different; /* those that differ stay marked, and nothing is counted */
    const uint8_t *expected;
};

static void list(struct hrr_shared *shared, struct hrr_watched *watched)
{
    if (watched->compared)
        return;
    watched->next_compared = shared->compared;
    shared->compared = watched;
}

static bool is_result(const struct choice *choice, uint32_t mark)
{
    return (mark & choice->mask) == choice->value &&
           (mark & (choice->skipped | choice->required)) == choice->required;
}

static void add_mismatches(struct hrr_replay_call *call, struct hrr_watched *watched,
                           const struct hrr_result_piece *piece, const uint32_t *marks)
{
    const struct hrr_shared *shared = call->replay->memory->shared;
    size_t before = watched->comparison.mismatches;

    hrr_check_piece(call, piece, &watched->comparison);
    for (size_t i = 0; watched->comparison.mismatches > before && i < piece->size; i++) {
        if (piece->expected[i] == piece->actual[i])
            continue;
        watched->has_changed_mismatch |=
            (marks[i] & (HRR_MARK_CHANGED | HRR_MARK_COPIED)) || !(marks[i] & HRR_MARK_WRITTEN);
        watched->has_signalled_mismatch |=
            marks[i] & HRR_MARK_WRITTEN && hrr_mark_number(marks[i]) <= shared->signalled;
    }
}

/* The span lies in one page. */
static bool compare_span(struct hrr_replay_call *call, struct hrr_watched *watched, uint64_t offset,
                         size_t size, const struct choice *choice)
{
    const uint8_t *expected = choice->expected ? choice->expected : watched->mirror + offset;
    uint32_t *marks = hrr_marks_open(&watched->marks, offset);
    uint8_t actual[HRR_MARKS_PAGE];
    size_t count = 0;

    if (!marks)
        return hrr_replay_fail_memory(call);
    /* A pointer is translated whole, though work may have written only a part of it. */
    memcpy(actual, watched->live + offset, size);
    if (memcmp(actual, expected, size) != 0)
        hrr_pointers_restore(call, expected, actual, size);
    for (size_t i = 0; i < size; i++) {
        bool is_compared = is_result(choice, marks[i]);

        count += is_compared;
        actual[i] = is_compared ? actual[i] : expected[i];
    }
    if (count && !choice->keeps_different) {
        list(call->replay->memory->shared, watched);
        watched->compared += count;
        if (memcmp(actual, expected, size) != 0)
            add_mismatches(call, watched,
                           &(struct hrr_result_piece){
                               .box = hrr_box_linear(watched->start, watched->size),
                               .live = (uintptr_t)watched->live,
                               .offset = offset,
                               .size = size,
                               .part = choice->value,
                               .expected = expected,
                               .actual = actual,
                           },
                           marks);
    }
    for (size_t i = 0; i < size; i++) {
        if ((marks[i] & choice->mask) == choice->value &&
            !(choice->keeps_different && actual[i] != expected[i]))
            marks[i] = 0;
    }
    hrr_marks_close(&watched->marks, offset);
    return true;
}

static bool compare_range(struct hrr_replay_call *call, struct hrr_watched *watched,
                          uint64_t offset, uint64_t size, struct choice choice)
{
    for (size_t span; size; offset += span, size -= span) {
        span = hrr_marks_span(offset, size);
        if (!(choice.required && hrr_marks_are_clear(&watched->marks, offset)) &&
            !compare_span(call, watched, offset, span, &choice))
            return false;
        if (choice.expected)
            choice.expected += span;
    }
    return true;
}

bool hrr_results_of_work(struct hrr_replay_call *call, const struct hrr_work *work, bool checks)
{
    const struct choice choice = {
        .mask = hrr_mark(HRR_MARK_NUMBER_MASK, HRR_MARK_EARLY),
        .value = hrr_mark(work->number, 0),
        .skipped = HRR_MARK_COPIED,
        .required = HRR_MARK_WRITTEN,
        .keeps_different = !checks,
    };

    for (size_t i = 0; i < work->pages.count; i++) {
        uint64_t page = work->pages.items[i];
        struct hrr_watched *watched = hrr_watched_at(call->replay->memory->shared, page);
        uint64_t offset = watched ? page - watched->start : 0;

        if (watched && !compare_range(call, watched, offset,
                                      hrr_marks_span(offset, watched->size - offset), choice))
            return false;
    }
    return true;
}

bool hrr_results_in_range(struct hrr_replay_call *call, struct hrr_watched *watched, uint64_t start,
                          uint64_t size, const uint8_t *expected)
{
    return compare_range(call, watched, start - watched->start, size,
                         (struct choice){.required = HRR_MARK_WRITTEN, .expected = expected});
}

struct reflection {
    struct hrr_watched *watched;
    const struct hrr_box *box;
};

static bool reflect_piece(const void *data, size_t size, uint64_t offset, void *context,
                          struct hrr_error *error)
{
    const struct reflection *reflection = context;
    const struct hrr_watched *watched = reflection->watched;

    (void)error;
    hrr_box_scatter(reflection->box, watched->mirror + (reflection->box->start - watched->start),
                    offset, data, size);
    return true;
}

/*
 * Marks as copied the bytes of a row that no kernel has written since, and says whether those are
 * all. A kernel's go with its own results, and what the CPU copied left no marks.
 */
static bool claim_row(struct hrr_watched *watched, uint64_t offset, uint64_t size, bool *is_whole)
{
    for (size_t span; size; offset += span, size -= span) {
        uint32_t *marks = hrr_marks_open(&watched->marks, offset);

        span = hrr_marks_span(offset, size);
        if (!marks)
            return false;
        for (size_t i = 0; i < span; i++) {
            if (!(marks[i] & HRR_MARK_WRITTEN))
                marks[i] = HRR_MARK_WRITTEN | HRR_MARK_COPIED;
            *is_whole &= (marks[i] & HRR_MARK_COPIED) != 0;
        }
        hrr_marks_close(&watched->marks, offset);
    }
    return true;
}

bool hrr_results_of_download(struct hrr_replay_call *call, struct hrr_watched *watched,
                             const struct hrr_attachment *download,
                             const struct hrr_live_box *target, bool checks)
{
    const struct hrr_box *box = &download->box;
    struct choice copied = {HRR_MARK_COPIED, HRR_MARK_COPIED, .required = HRR_MARK_WRITTEN};
    struct hrr_error error;
    bool is_whole = true;

    if (!hrr_payload_stream(call->replay->process, &download->data, reflect_piece,
                            &(struct reflection){watched, box}, &error))
        return hrr_replay_fail(call, &error);
    for (uint64_t row = 0; row < hrr_box_size(box); row += box->width) {
        if (!claim_row(watched, hrr_box_address(box, row) - watched->start, box->width, &is_whole))
            return hrr_replay_fail_memory(call);
    }
    if (is_whole && checks && !hrr_check_download(call, download, target))
        return false;
    copied.skipped = is_whole || !checks ? HRR_MARK_COPIED : 0;
    for (uint64_t row = 0; row < hrr_box_size(box); row += box->width) {
        if (!compare_range(call, watched, hrr_box_address(box, row) - watched->start, box->width,
                           copied))
            return false;
    }
    return true;
}

static void forget_comparison(struct hrr_watched *watched)
{
    watched->compared = 0;
    watched->comparison = (struct hrr_comparison){0};
    watched->has_changed_mismatch = watched->has_signalled_mismatch = false;
}

static void report(struct hrr_replay_call *call, const struct hrr_watched *watched)
{
    hrr_report_check(call->replay->report, watched->comparison.mismatches == 0, watched->compared);
    if (watched->comparison.mismatches == 0)
        return;
    if (watched->has_signalled_mismatch || !watched->has_changed_mismatch)
        hrr_replay_note(call, HRR_SECTION_SUSPECT, HRR_MAY_BE_OVERWRITTEN);
    hrr_mismatch_report(call, &(struct hrr_mismatch){
                                  .subject = "host memory that the GPU wrote",
                                  .size = watched->size,
                                  .comparison = watched->comparison,
                                  .address = watched->start + watched->comparison.first_offset,
                              });
}

void hrr_results_report(struct hrr_replay_call *call)
{
    struct hrr_shared *shared = call->replay->memory->shared;
    struct hrr_watched *in_order = NULL;

    for (struct hrr_watched *watched; (watched = shared->compared); in_order = watched) {
        shared->compared = watched->next_compared;
        watched->next_compared = in_order;
    }
    for (; in_order; in_order = in_order->next_compared) {
        report(call, in_order);
        forget_comparison(in_order);
    }
}

static bool conclude(struct hrr_replay_call *call, struct hrr_watched *watched, bool is_end)
{
    struct hrr_shared *shared = call->replay->memory->shared;
    const struct choice unwaited = {.skipped = HRR_MARK_COPIED, .required = HRR_MARK_WRITTEN};

    if (!compare_range(call, watched, 0, watched->size, unwaited))
        return false;
    /* At a release, capture has waited for the device, if it could. */
    if (!is_end && (watched->comparison.mismatches == 0 ||
                    hrr_report_pass(call->replay->report)->follows_clean_pass)) {
        hrr_results_report(call);
        return true;
    }
    if (watched->comparison.mismatches)
        hrr_report_note(call->replay->report, HRR_SECTION_DOUBT,
                        "the program did not wait through HIP for kernels that wrote its host "
                        "memory, so the recording lacks their results: wait for them before "
                        "freeing it or exiting, and record again");
    shared->compared = NULL;
    forget_comparison(watched);
    return true;
}

void hrr_results_release(struct hrr_replay_call *call, uint64_t recorded)
{
    struct hrr_shared *shared = call->replay->memory->shared;
    struct hrr_watched *watched = hrr_watched_at(shared, recorded);

    if (watched && conclude(call, watched, false))
        hrr_shared_unwatch(shared, watched);
}

void hrr_results_finish(struct hrr_replay_call *call)
{
    const struct hrr_range_map *watched = &call->replay->memory->shared->watched;

    for (struct hrr_range *range = NULL; (range = hrr_range_map_next(watched, range));)
        conclude(call, range->pointer, true);
}
