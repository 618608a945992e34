#include "playback/supervisor/cut.h"

#include "common/number.h"
#include "playback/supervisor/choice.h"
#include "playback/supervisor/watch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool survey(struct hrr_cutter *cutter, const struct hrr_archive *archive,
                   struct hrr_error *error)
{
    const struct hrr_replay_options *options = cutter->options;
    struct hrr_run run = {.report_descriptor = -1};
    size_t index;
    bool succeeded = hrr_choose_process(archive, options, &index, error) &&
                     hrr_run_open(&run, archive, index, error) &&
                     (!options->isolate.by ||
                      hrr_choose_launch(run.process, &options->isolate, &cutter->launch, error));

    if (succeeded) {
        snprintf(cutter->process, sizeof cutter->process, "--process=%" PRIu32,
                 hrr_process_info(run.process)->pid);
        cutter->calls = run.recorded_calls;
        cutter->has_peers = run.shares_memory;
    }
    hrr_run_close(&run);
    return succeeded;
}

bool hrr_cutter_open(struct hrr_cutter *cutter, const struct hrr_replay_options *options,
                     struct hrr_error *error)
{
    struct hrr_archive *archive = hrr_archive_open(options->archive, 0, error);

    *cutter = (struct hrr_cutter){.options = options};

    bool succeeded = archive && survey(cutter, archive, error);
    hrr_archive_close(archive);
    if (succeeded && options->trims && options->trim.first >= cutter->calls)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND,
                        "--trim: there is no call %" PRIu64 ", since the archive holds %" PRIu64,
                        options->trim.first, cutter->calls);
    /* From here on, Ctrl-C waits for a replay to see it, so that no draft is left behind. */
    hrr_watch_prepare();
    return succeeded && hrr_drafts_open(&cutter->drafts, options->output, error);
}

/* Close the trial even if this fails. */
static bool try_replay(struct hrr_cutter *cutter, struct hrr_trial *trial,
                       const struct hrr_trial_request *request, struct hrr_error *error)
{
    *trial = (struct hrr_trial){0};
    if (!cutter->is_interrupted && !hrr_trial_run(trial, cutter->options, request, error))
        return false;
    cutter->is_interrupted |= trial->job.cut == HRR_CUT_INTERRUPT;
    return !cutter->is_interrupted ||
           hrr_fail(error, HRR_ERROR_SYSTEM, "interrupted, so nothing was written");
}

bool hrr_cutter_judge(struct hrr_cutter *cutter, const struct hrr_trial_request *request,
                      struct hrr_trial_outcome *outcome, struct hrr_error *error)
{
    struct hrr_trial trial;
    bool succeeded = try_replay(cutter, &trial, request, error);

    if (succeeded)
        *outcome = hrr_trial_judge(&trial);
    hrr_trial_close(&trial);
    return succeeded;
}

/* A mismatch or a doubt may have come from the calls that were left out. A failure may not go. */
static bool ends_alike(const struct hrr_trial_outcome *whole, const struct hrr_trial_outcome *cut)
{
    if (hrr_outcome_is_failure(whole))
        return hrr_outcome_keeps_failure(whole, cut);
    return cut->verdict <= HRR_VERDICT_REPRODUCED || cut->verdict == whole->verdict;
}

static bool verify(struct hrr_cutter *cutter, const struct hrr_trial_outcome *whole,
                   struct hrr_cutting *cut, struct hrr_error *error)
{
    struct hrr_trial_outcome *outcome = &cut->outcome;

    if (!hrr_cutter_judge(cutter, &(struct hrr_trial_request){.archive = cut->draft.path}, outcome,
                          error))
        return false;
    return ends_alike(whole, outcome) ||
           hrr_fail(error, HRR_ERROR_UNSUPPORTED,
                    "nothing was written, since these calls need more than a checkpoint can hold, "
                    "such as memory from malloc in a kernel: use --trim from an earlier call. The "
                    "new archive's replay ends '%s', not '%s'%s%s",
                    hrr_verdicts[outcome->verdict].name, hrr_verdicts[whole->verdict].name,
                    *outcome->text.text ? ": " : "", outcome->text.text);
}

static bool write_draft(struct hrr_cutter *cutter, struct hrr_trial_request request,
                        struct hrr_cutting *cut, struct hrr_error *error)
{
    cut->draft = hrr_draft_new(&cutter->drafts);
    request.words[2] = "-o";
    request.words[3] = cut->draft.path;
    if (!try_replay(cutter, &cut->source, &request, error))
        return false;

    struct hrr_trial_outcome whole = hrr_trial_judge(&cut->source);
    if (whole.verdict == HRR_VERDICT_ERROR)
        return hrr_fail(error, HRR_ERROR_INVALID, "%s", whole.text.text);
    return hrr_trial_subject(&cut->source)->report->store->has_cut ||
           hrr_fail(error, HRR_ERROR_INVALID,
                    "nothing was written, since replay ended '%s' before it came that far%s%s",
                    hrr_verdicts[whole.verdict].name, *whole.text.text ? ": " : "",
                    whole.text.text);
}

static bool make_cut(struct hrr_cutter *cutter, const struct hrr_trial_request *request,
                     struct hrr_cutting *cut, struct hrr_error *error)
{
    if (!write_draft(cutter, *request, cut, error))
        return false;

    struct hrr_trial_outcome whole = hrr_trial_judge(&cut->source);
    return verify(cutter, &whole, cut, error);
}

static struct hrr_trial_request request_for(const struct hrr_cutter *cutter, const char *option,
                                            bool is_shown)
{
    return (struct hrr_trial_request){.archive = cutter->options->archive,
                                      .words = {option, cutter->process},
                                      .is_shown = is_shown,
                                      .has_peers = cutter->has_peers};
}

bool hrr_cut_range(struct hrr_cutter *cutter, struct hrr_call_range range, bool is_shown,
                   struct hrr_cutting *cut, struct hrr_error *error)
{
    struct hrr_trial_request request = request_for(cutter, cut->option, is_shown);
    int length = snprintf(cut->option, sizeof cut->option, "--trim=%" PRIu64 ":", range.first);

    if (range.last < cutter->calls - 1)
        snprintf(cut->option + length, sizeof cut->option - (size_t)length, "%" PRIu64, range.last);
    return make_cut(cutter, &request, cut, error);
}

static void name_launch(struct hrr_cutting *cut, struct hrr_position launch)
{
    int length = snprintf(cut->option, sizeof cut->option, "--isolate=%" PRIu64, launch.index);

    if (launch.node != HRR_NO_NODE)
        snprintf(cut->option + length, sizeof cut->option - (size_t)length, ":%" PRIu64,
                 launch.node);
}

/* Hardware cannot show which pages a kernel touches, but the software GPU may be able to run it. */
static void shrink(struct hrr_cutter *cutter, struct hrr_cutting *cut)
{
    struct hrr_cutting small = {0};
    struct hrr_trial_request request = {
        .archive = cut->draft.path, .words = {small.option, "--softgpu"}, .follows_pointers = "0"};
    struct hrr_position launch;
    struct hrr_error ignored;

    if (!hrr_choose_last_launch(cut->draft.path, &launch))
        return;
    name_launch(&small, launch);
    if (write_draft(cutter, request, &small, &ignored) &&
        verify(cutter, &cut->outcome, &small, &ignored) &&
        hrr_draft_size(&small.draft) < hrr_draft_size(&cut->draft)) {
        cut->draft = small.draft;
        cut->outcome = small.outcome;
    }
    hrr_trial_close(&small.source);
}

bool hrr_cut_launch(struct hrr_cutter *cutter, struct hrr_position launch, bool is_shown,
                    struct hrr_cutting *cut, struct hrr_error *error)
{
    struct hrr_trial_request request = request_for(cutter, cut->option, is_shown);

    name_launch(cut, launch);

    bool succeeded = make_cut(cutter, &request, cut, error);
    if (!cut->source.job.softgpu || hrr_options_as_on_hardware()) {
        if (succeeded)
            shrink(cutter, cut);
        return succeeded;
    }
    /* Touched pages fall short if memory is mapped twice, or if the kernel never ends. */
    if (succeeded || cutter->is_interrupted ||
        (error->code != HRR_ERROR_UNSUPPORTED &&
         hrr_trial_judge(&cut->source).verdict != HRR_VERDICT_TIMED_OUT))
        return succeeded;
    hrr_trial_close(&cut->source);
    request.follows_pointers = "1";
    return make_cut(cutter, &request, cut, error);
}

bool hrr_cut_as_asked(struct hrr_cutter *cutter, struct hrr_cutting *cut, struct hrr_error *error)
{
    const struct hrr_replay_options *options = cutter->options;

    if (!(options->trims ? hrr_cut_range(cutter, options->trim, true, cut, error)
                         : hrr_cut_launch(cutter, cutter->launch, true, cut, error)))
        return false;

    uint64_t size = hrr_draft_size(&cut->draft);
    if (!hrr_draft_publish(&cutter->drafts, &cut->draft, error))
        return false;
    hrr_report_note(hrr_trial_subject(&cut->source)->report, HRR_SECTION_NOTE,
                    "wrote %s (%s), whose own replay ends '%s'", cutter->drafts.output,
                    hrr_size_format(size).text, hrr_verdicts[cut->outcome.verdict].name);
    return true;
}
