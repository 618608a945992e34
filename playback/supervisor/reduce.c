#include "playback/supervisor/reduce.h"

#include "common/arithmetic.h"
#include "common/array.h"
#include "common/log.h"
#include "common/number.h"
#include "playback/supervisor/remains.h"
#include "playback/supervisor/revision.h"
#include "playback/supervisor/watch.h"

#include <string.h>

enum {
    FIRST_REACH = 8, /* calls before the failure that a trim keeps, and the factor of growth */
    SMALLEST_DATA = 4,
    /* If the failure needs more separate pieces of data than this, they are not split further. */
    MOST_PIECES = 64,
    SECONDS_BETWEEN_LINES = 2,
};

struct reduction {
    struct hrr_cutter *cutter;
    struct hrr_trial_outcome failure;
    struct hrr_archive_draft best; /* its path is empty until there is one */
    struct hrr_trial_outcome best_outcome;
    struct hrr_revision revision;
    struct hrr_archive_draft revised; /* the draft that `revision` reads, which must stay */
    uint64_t replays;
    double last_line;
    struct hrr_error *error;
    bool has_failed;
};

static bool is_over(const struct reduction *reduction)
{
    return reduction->has_failed || reduction->cutter->is_interrupted;
}

static void show_progress(struct reduction *reduction, const char *stage, bool is_new)
{
    if (!is_new && hrr_seconds() - reduction->last_line < SECONDS_BETWEEN_LINES)
        return;
    reduction->last_line = hrr_seconds();
    hrr_log_info("%s: %s after %s replays", stage,
                 hrr_size_format(hrr_draft_size(&reduction->best)).text,
                 hrr_number_format(reduction->replays).text);
}

/* Makes a draft the best one if it fails alike, and else removes it. */
static bool adopt(struct reduction *reduction, const struct hrr_archive_draft *draft,
                  const struct hrr_trial_outcome *outcome)
{
    if (!outcome || !hrr_outcome_keeps_failure(&reduction->failure, outcome)) {
        hrr_draft_remove(draft);
        return false;
    }
    if (*reduction->best.path && strcmp(reduction->best.path, reduction->revised.path) != 0)
        hrr_draft_remove(&reduction->best);
    reduction->best = *draft;
    reduction->best_outcome = *outcome;
    return true;
}

static bool try_revision(struct reduction *reduction)
{
    struct hrr_archive_draft draft = hrr_draft_new(&reduction->cutter->drafts);
    struct hrr_trial_outcome outcome;

    if (is_over(reduction))
        return false;
    reduction->replays++;

    bool has_run =
        hrr_revision_write(&reduction->revision, draft.path, reduction->error) &&
        hrr_cutter_judge(reduction->cutter, &(struct hrr_trial_request){.archive = draft.path},
                         &outcome, reduction->error);
    reduction->has_failed = !has_run && !reduction->cutter->is_interrupted;
    /* A kernel whose memory was dropped may fault at the same place, for another reason. */
    bool is_sound = has_run && outcome.suspicions <= reduction->best_outcome.suspicions;
    return adopt(reduction, &draft, is_sound ? &outcome : NULL);
}

/* Adds a stretch to what is left out, and takes it back if the failure goes with it. */
static bool try_without(struct reduction *reduction, struct hrr_range_map *left_out,
                        struct hrr_stretch stretch)
{
    if (!hrr_range_map_insert(left_out, stretch.start, stretch.size, NULL, reduction->error)) {
        reduction->has_failed = true;
        return false;
    }
    if (try_revision(reduction))
        return true;
    hrr_range_map_remove(left_out, stretch.start);
    return false;
}

static bool revise_best(struct reduction *reduction)
{
    hrr_revision_close(&reduction->revision);
    reduction->revised = reduction->best;
    if (!is_over(reduction))
        reduction->has_failed =
            !hrr_revision_open(&reduction->revision, reduction->best.path, reduction->error);
    return !is_over(reduction);
}

static bool try_cut(struct reduction *reduction, struct hrr_position launch, uint64_t first)
{
    struct hrr_cutting cut = {0};
    struct hrr_error ignored;
    bool is_cut =
        first == HRR_NO_CALL
            ? hrr_cut_launch(reduction->cutter, launch, false, &cut, &ignored)
            : hrr_cut_range(reduction->cutter, (struct hrr_call_range){first, HRR_NO_CALL}, false,
                            &cut, first ? &ignored : reduction->error);

    hrr_trial_close(&cut.source);
    reduction->replays += 2;
    return adopt(reduction, &cut.draft, is_cut ? &cut.outcome : NULL);
}

/* A fault may only show at a later call, unless replay waits for each launch. */
static struct hrr_position find_launch(struct reduction *reduction)
{
    struct hrr_cutter *cutter = reduction->cutter;
    struct hrr_trial_request request = {.archive = cutter->options->archive,
                                        .words = {cutter->process, "--sync-after-launch"},
                                        .has_peers = cutter->has_peers};
    struct hrr_trial_outcome outcome;

    reduction->replays++;
    return hrr_cutter_judge(cutter, &request, &outcome, reduction->error) &&
                   outcome.section == reduction->failure.section
               ? outcome.launch
               : reduction->failure.launch;
}

/* The cheapest start is the failing launch alone, and then ever more of the calls before it. */
static bool cut_coarsely(struct reduction *reduction)
{
    struct hrr_position launch = find_launch(reduction);
    uint64_t end = hrr_lesser(launch.index, reduction->cutter->calls - 1);

    if (launch.index != HRR_NO_CALL && try_cut(reduction, launch, HRR_NO_CALL))
        return true;
    for (uint64_t reach = FIRST_REACH; reach < end && !is_over(reduction); reach *= FIRST_REACH) {
        if (try_cut(reduction, launch, end - reach))
            return true;
    }
    hrr_fail(reduction->error, HRR_ERROR_INVALID,
             "the failure does not come back in every replay, so it cannot be reduced: cut the "
             "archive down with --trim instead");
    return try_cut(reduction, launch, 0);
}

/* From the end, since later calls need what earlier ones made. */
static void drop_calls(struct reduction *reduction)
{
    struct hrr_revision *revision = &reduction->revision;

    for (uint64_t size = revision->call_count; size > 1 && revise_best(reduction);) {
        size = (hrr_lesser(size, revision->call_count) + 1) / 2;
        for (uint64_t end = revision->call_count; end > 0 && !is_over(reduction);) {
            uint64_t count = hrr_lesser(size, end);

            end -= count;
            try_without(reduction, &revision->dropped_calls, (struct hrr_stretch){end, count});
            show_progress(reduction, "dropping calls", false);
        }
    }
}

/* Halves the pieces that the failure needs, again and again. */
static void zero_data(struct reduction *reduction)
{
    struct hrr_revision *revision = &reduction->revision;
    const struct hrr_range *last = hrr_range_map_floor(&revision->data, UINT64_MAX);
    uint64_t pieces[2 * MOST_PIECES] = {0};
    uint64_t size = SMALLEST_DATA;
    size_t count = 1;

    while (last && size < last->start + last->size)
        size *= 2;
    for (; size >= SMALLEST_DATA && count > 0; size /= 2) {
        size_t needed = 0;

        for (size_t i = 0; i < count && !is_over(reduction); i++) {
            if (hrr_range_map_overlap(&revision->data, pieces[i], size) &&
                !try_without(reduction, &revision->zeroed_data,
                             (struct hrr_stretch){pieces[i], size}))
                pieces[needed++] = pieces[i];
            show_progress(reduction, "zeroing data", false);
        }
        count = needed <= MOST_PIECES ? 2 * needed : 0;
        for (size_t i = count; i-- > 0;)
            pieces[i] = pieces[i / 2] + i % 2 * (size / 2);
    }
}

static void cut_finely(struct reduction *reduction)
{
    show_progress(reduction, "dropping calls", true);
    if (!revise_best(reduction))
        return;
    /* Once inputs change, the recorded results say nothing, and they are private too. */
    reduction->revision.drops_checks = true;
    try_revision(reduction);
    drop_calls(reduction);
    if (!revise_best(reduction))
        return;
    show_progress(reduction, "zeroing data", true);
    zero_data(reduction);
}

bool hrr_reduce(struct hrr_cutter *cutter, struct hrr_error *error)
{
    struct reduction reduction = {.cutter = cutter, .error = error, .replays = 1};
    struct hrr_trial_request request = {.archive = cutter->options->archive,
                                        .words = {cutter->process},
                                        .has_peers = cutter->has_peers};

    if (!hrr_cutter_judge(cutter, &request, &reduction.failure, error))
        return false;
    if (reduction.failure.verdict == HRR_VERDICT_ERROR)
        return hrr_fail(error, HRR_ERROR_INVALID, "%s", reduction.failure.text.text);
    if (!hrr_outcome_is_failure(&reduction.failure))
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "--reduce needs a fault, a hang or a finding, and this replay ends '%s': "
                        "give it the options that show the failure, such as --check-memory",
                        hrr_verdicts[reduction.failure.verdict].name);
    hrr_log_info("keeping this failure: %s", reduction.failure.text.text);
    if (!cut_coarsely(&reduction))
        return false;
    cut_finely(&reduction);
    hrr_revision_close(&reduction.revision);
    if (cutter->is_interrupted)
        hrr_log_info("interrupted, so this is the best archive so far");

    uint64_t size = hrr_draft_size(&reduction.best);
    return !reduction.has_failed && hrr_draft_publish(&cutter->drafts, &reduction.best, error) &&
           hrr_remains_print(cutter->drafts.output, size, &reduction.best_outcome,
                             cutter->options->json, error);
}
