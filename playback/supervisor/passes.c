#include "playback/supervisor/passes.h"

#include "playback/shared_memory.h"
#include "playback/supervisor/explain.h"
#include "playback/supervisor/suspicion.h"
#include "playback/supervisor/verdict.h"

#include <stdlib.h>
#include <unistd.h>

static void weigh_suspicion(const struct hrr_run_group *group, bool is_settled)
{
    bool is_cleared = group->job->options->alters && group->had_clean_pass;

    for (size_t i = 0; i < group->count; i++) {
        struct hrr_run *run = group->members[i].run;

        if (!is_settled) {
            hrr_report_note(run->report, HRR_SECTION_DOUBT,
                            "after %u passes, replay still could not tell the program's inputs "
                            "from its results: record it with a wait before the CPU writes memory "
                            "that kernels use",
                            group->passes);
            run->is_excused = true;
        }
        if (is_cleared)
            hrr_suspicion_clear(run);
    }
    for (size_t i = 0; i < group->count; i++) {
        for (size_t j = 0; j < group->count; j++)
            hrr_suspicion_weigh(group->members[i].run, group->members[j].run);
    }
    for (size_t i = 0; i < group->count; i++) {
        struct hrr_run *run = group->members[i].run;

        /* After a fault or a timeout, a suspicion stays as a caveat. */
        if (run->is_excused || hrr_totals_of(run, 1).verdict <= HRR_VERDICT_DIVERGED)
            hrr_suspicion_clear(run);
    }
}

/* Whether the recorded kernels might not have given the recorded results either. */
static bool may_differ_anyway(const struct hrr_run *run)
{
    return run->report->store->testimony.witness.count > 0 ||
           (hrr_run_is_suspect(run) && hrr_run_differs(run));
}

static bool replay_group(struct hrr_run_group *group, struct hrr_error *error)
{
    const struct hrr_job *job = group->job;
    const struct hrr_replay_options *options = job->options;
    bool prepares = ((options->alters || options->examines) &&
                     hrr_run_group_any(group, hrr_run_reaches_host)) ||
                    (options->alters && hrr_run_group_any(group, hrr_run_may_print_unrecorded));
    bool is_settled = true;

    if (prepares) {
        if (!hrr_run_group_settle(group, true, HRR_PASS_LIMIT - 1, error))
            return false;
        is_settled = !hrr_run_group_any(group, hrr_run_asks_again);
    }
    /* A quiet pass that was cut short is reported, since it says how far replay came. */
    if (!prepares || job->cut == HRR_CUT_NONE) {
        /* A cut can write its archive only once. */
        unsigned limit = prepares || options->output ? 0 : HRR_PASS_LIMIT - options->alters;

        if ((prepares && !hrr_run_group_discard(group, error)) ||
            !hrr_run_group_settle(group, false, limit, error))
            return false;
    }
    is_settled &= !hrr_run_group_any(group, hrr_run_asks_again);
    if (options->alters && !prepares && hrr_run_group_any(group, may_differ_anyway) &&
        !hrr_run_group_follow(group, NULL, error))
        return false;
    if (is_settled && !hrr_explain_mismatch(group, error))
        return false;
    weigh_suspicion(group, is_settled);
    return true;
}

static bool replay_with_histories(struct hrr_run_group group, struct hrr_error *error)
{
    size_t opened = 0;
    bool succeeded;

    for (; opened < group.count; opened++) {
        struct hrr_run_member *member = &group.members[opened];

        member->history_descriptor = hrr_shared_memory_create("hrr-history", 0, error);
        if (member->history_descriptor < 0)
            break;
    }
    succeeded = opened == group.count && replay_group(&group, error);
    for (size_t i = 0; i < opened; i++)
        close(group.members[i].history_descriptor);
    return succeeded;
}

bool hrr_passes_make(struct hrr_job *job, struct hrr_error *error)
{
    struct hrr_run_group ranks = {.job = job,
                                  .members = calloc(job->run_count, sizeof *ranks.members)};
    bool succeeded;

    if (!ranks.members)
        return hrr_fail_memory(error);
    for (size_t i = 0; i < job->run_count; i++) {
        if (job->runs[i].shares_memory)
            ranks.members[ranks.count++].run = &job->runs[i];
    }
    succeeded = ranks.count == 0 || replay_with_histories(ranks, error);
    free(ranks.members);
    for (size_t i = 0; succeeded && i < job->run_count; i++) {
        struct hrr_run_member alone = {.run = &job->runs[i]};

        if (!alone.run->shares_memory)
            succeeded = replay_with_histories(
                (struct hrr_run_group){.job = job, .members = &alone, .count = 1}, error);
    }
    return succeeded;
}
