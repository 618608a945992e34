#include "playback/supervisor/passes.h"

#include "common/log.h"
#include "model/attachments.h"
#include "playback/ranks.h"
#include "playback/shared_memory.h"
#include "playback/supervisor/causes.h"
#include "playback/supervisor/ending.h"
#include "playback/supervisor/spawn.h"
#include "playback/supervisor/suspicion.h"
#include "playback/supervisor/verdict.h"
#include "playback/supervisor/watch.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    PASS_LIMIT = 4,
    /* A variation may send a kernel into an endless loop, and another order takes one core. */
    PROBE_SECONDS = 30,
    PROBE_SLOWDOWN = 100,
};

struct member {
    struct hrr_run *run;
    struct hrr_run set_aside; /* the user's pass, while a quiet one follows it */
    int history_descriptor;
    uint64_t history_size;
    struct hrr_witness witness; /* of the last pass with the original kernels, probes aside */
    bool has_changed;           /* in the last probe */
    bool is_cut;                /* the last probe ended for want of time */
};

/* Processes that are replayed at the same time: one, or all that share memory. */
struct run_group {
    struct hrr_job *job;
    struct member *members;
    size_t count;
    unsigned passes;
    bool had_clean_pass;
    bool has_unwritten;  /* a probe has found bytes to leave out */
    double pass_seconds; /* of the last that was no probe */
};

static bool any(const struct run_group *group, bool (*holds)(const struct hrr_run *))
{
    for (size_t i = 0; i < group->count; i++) {
        if (holds(group->members[i].run))
            return true;
    }
    return false;
}

static bool is_stopped(const struct hrr_run *run)
{
    return hrr_report_stopped(run->report);
}

static bool asks_again(const struct hrr_run *run)
{
    return run->report->store->asks_again;
}

static bool is_clean(const struct run_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        const struct hrr_run *run = group->members[i].run;
        struct hrr_totals totals = hrr_totals_of(run, 1);
        bool is_whole =
            totals.calls == totals.recorded_calls || totals.calls > group->job->options->stop_at;

        if (!is_whole || totals.verdict >= HRR_VERDICT_DIVERGED || asks_again(run))
            return false;
    }
    return true;
}

static bool start_workers(struct run_group *group, struct hrr_error *error)
{
    bool is_refused = any(group, is_stopped);
    bool succeeded = true;
    int ranks = -1;

    if (group->members[0].run->shares_memory && (ranks = hrr_ranks_create(group->count, error)) < 0)
        return false;
    for (size_t i = 0; succeeded && i < group->count; i++) {
        struct hrr_run *run = group->members[i].run;

        run->report->store->assignment.ranks_descriptor = ranks;
        run->report->store->assignment.rank = i;
        if (is_refused && run->shares_memory)
            run->cut = HRR_CUT_PEER;
        else if (!is_refused && group->job->cut == HRR_CUT_NONE)
            succeeded = hrr_spawn(group->job, run, error);
    }
    if (ranks >= 0)
        close(ranks);
    return succeeded;
}

static bool make_pass(struct run_group *group, struct hrr_pass pass, struct hrr_error *error)
{
    const struct hrr_replay_options *options = group->job->options;
    double start = hrr_seconds();

    pass.number = group->passes;
    group->passes += !pass.is_probe;
    pass.is_plain = pass.is_quiet || !(options->alters || options->examines);
    pass.follows_clean_pass = group->had_clean_pass;
    for (size_t i = 0; i < group->count; i++) {
        struct hrr_assignment *assignment = &group->members[i].run->report->store->assignment;

        assignment->pass = pass;
        assignment->history_descriptor = group->members[i].history_descriptor;
        assignment->history_size = group->members[i].history_size;
    }
    if (!start_workers(group, error))
        return false;
    hrr_watch(group->job);
    for (size_t i = 0; i < group->count; i++) {
        struct member *member = &group->members[i];

        hrr_ending_report(group->job, member->run);
        member->history_size += member->run->report->store->history_added;
        if (!pass.is_probe && (pass.is_quiet || !options->alters))
            member->witness = member->run->report->store->testimony.witness;
    }
    if (pass.is_probe)
        return true;
    group->pass_seconds = hrr_seconds() - start;
    if (pass.is_quiet)
        group->had_clean_pass = is_clean(group);
    return true;
}

static bool discard_pass(struct run_group *group, struct hrr_error *error)
{
    bool succeeded = true;

    for (size_t i = 0; succeeded && i < group->count; i++) {
        struct hrr_run last = *group->members[i].run;

        succeeded = hrr_run_again(&last, group->members[i].run, error);
        hrr_run_discard(&last);
    }
    return succeeded;
}

/* Makes passes until none asks for another, or the group has had `limit` of them. */
static bool settle(struct run_group *group, bool is_quiet, unsigned limit, struct hrr_error *error)
{
    for (;;) {
        bool is_final = group->passes + 1 >= limit;

        if (!make_pass(group, (struct hrr_pass){.is_quiet = is_quiet, .is_final = is_final}, error))
            return false;
        if (is_final || !any(group, asks_again) || group->job->cut != HRR_CUT_NONE)
            return true;
        if (!is_quiet && !group->job->is_silent)
            hrr_log_info("replaying again, with what pass %u has shown", group->passes);
        if (!discard_pass(group, error))
            return false;
    }
}

static bool make_probe(struct run_group *group, struct hrr_variation variation,
                       struct hrr_error *error)
{
    struct hrr_pass pass = {
        .is_quiet = true, .is_final = true, .is_probe = true, .variation = variation};
    double deadline = hrr_seconds() + PROBE_SECONDS + PROBE_SLOWDOWN * group->pass_seconds;

    for (size_t i = 0; i < group->count; i++) {
        group->members[i].run->report->store->assignment.witness = group->members[i].witness;
        group->members[i].run->deadline = deadline;
    }
    if (!make_pass(group, pass, error))
        return false;
    for (size_t i = 0; i < group->count; i++) {
        struct member *member = &group->members[i];
        const struct hrr_testimony *testimony = &member->run->report->store->testimony;
        enum hrr_cut cut = member->run->cut;

        member->has_changed = member->witness.count > 0 && !testimony->is_unchanged;
        member->is_cut =
            group->job->cut != HRR_CUT_NONE || cut == HRR_CUT_WALL_LIMIT || cut == HRR_CUT_WATCHDOG;
        group->has_unwritten |= testimony->has_unwritten;
    }
    return true;
}

/* Only its outcome is kept. With a variation it is a probe. */
static bool follow_with_quiet_pass(struct run_group *group, const struct hrr_variation *variation,
                                   struct hrr_error *error)
{
    bool succeeded = true;
    size_t count;

    for (count = 0; succeeded && count < group->count; count++) {
        struct member *member = &group->members[count];

        member->set_aside = *member->run;
        succeeded = hrr_run_again(&member->set_aside, member->run, error);
    }
    succeeded = succeeded && (variation ? make_probe(group, *variation, error)
                                        : settle(group, true, PASS_LIMIT, error));
    for (size_t i = 0; i < count; i++) {
        hrr_run_discard(group->members[i].run);
        *group->members[i].run = group->members[i].set_aside;
    }
    return succeeded;
}

/* A launch that the runtime has lost explains the data, and must not make it pass as unwritten. */
static bool needs_explaining(const struct run_group *group)
{
    bool has_witness = false;
    bool has_mismatch = false;

    for (size_t i = 0; i < group->count; i++) {
        const struct hrr_run *run = group->members[i].run;

        if (run->report->store->testimony.lost_launches ||
            hrr_totals_of(run, 1).verdict > HRR_VERDICT_DIVERGED)
            return false;
        has_witness |= group->members[i].witness.count > 0;
        has_mismatch |= run->report->store->sections[HRR_SECTION_MISMATCH].count > 0;
    }
    return has_witness && has_mismatch;
}

static bool has_changed(const struct run_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        if (group->members[i].has_changed)
            return true;
    }
    return false;
}

/* After a first probe with a fill has changed the data. */
static bool leave_out_unwritten(struct run_group *group, struct hrr_error *error)
{
    const struct hrr_job *job = group->job;

    if (!follow_with_quiet_pass(group, &(struct hrr_variation){.fill = HRR_SECOND_FILL}, error))
        return false;
    if (!group->has_unwritten || job->options->output || job->cut != HRR_CUT_NONE)
        return true;
    if (job->options->alters && !follow_with_quiet_pass(group, NULL, error))
        return false;
    if (!job->is_silent)
        hrr_log_info("replaying again, to leave out the bytes that nothing wrote");
    return discard_pass(group, error) && settle(group, false, 0, error);
}

static bool find_cause(struct run_group *group, bool varies_with_fill, struct hrr_error *error)
{
    for (enum hrr_cause cause = 0; cause < HRR_CAUSE_COUNT; cause++) {
        struct hrr_variation variation = hrr_cause_variation(cause);
        bool is_possible = false;

        for (size_t i = 0; i < group->count; i++)
            is_possible |= hrr_cause_is_possible(cause, group->job, &group->members[i].witness,
                                                 varies_with_fill);
        if (!is_possible)
            continue;
        if (!follow_with_quiet_pass(group, &variation, error))
            return false;
        for (size_t i = 0; i < group->count; i++) {
            struct member *member = &group->members[i];

            if (member->has_changed && member->is_cut)
                hrr_cause_report_unknown(&member->witness, member->run);
            else if (member->has_changed)
                hrr_cause_report(cause, &member->witness, member->run);
        }
        if (has_changed(group))
            break;
    }
    return true;
}

/* Finds out whether data that differs is a result at all, and one that repeats. */
static bool explain_mismatch(struct run_group *group, struct hrr_error *error)
{
    if (!needs_explaining(group))
        return true;
    if (!follow_with_quiet_pass(group, &(struct hrr_variation){.fill = HRR_FIRST_FILL}, error))
        return false;

    bool varies_with_fill = has_changed(group);
    if (varies_with_fill && !leave_out_unwritten(group, error))
        return false;
    return !needs_explaining(group) || find_cause(group, varies_with_fill, error);
}

static void weigh_suspicion(const struct run_group *group, bool is_settled)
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

static bool replay_group(struct run_group *group, struct hrr_error *error)
{
    const struct hrr_job *job = group->job;
    const struct hrr_replay_options *options = job->options;
    bool prepares = ((options->alters || options->examines) && any(group, hrr_run_reaches_host)) ||
                    (options->alters && any(group, hrr_run_may_print_unrecorded));
    bool is_settled = true;

    if (prepares) {
        if (!settle(group, true, PASS_LIMIT - 1, error))
            return false;
        is_settled = !any(group, asks_again);
    }
    /* A quiet pass that was cut short is reported, since it says how far replay came. */
    if (!prepares || job->cut == HRR_CUT_NONE) {
        /* A cut can write its archive only once. */
        unsigned limit = prepares || options->output ? 0 : PASS_LIMIT - options->alters;

        if ((prepares && !discard_pass(group, error)) || !settle(group, false, limit, error))
            return false;
    }
    is_settled &= !any(group, asks_again);
    if (options->alters && !prepares && any(group, may_differ_anyway) &&
        !follow_with_quiet_pass(group, NULL, error))
        return false;
    if (is_settled && !explain_mismatch(group, error))
        return false;
    weigh_suspicion(group, is_settled);
    return true;
}

static bool replay_with_histories(struct run_group group, struct hrr_error *error)
{
    size_t opened = 0;
    bool succeeded;

    for (; opened < group.count; opened++) {
        struct member *member = &group.members[opened];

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
    struct run_group ranks = {.job = job, .members = calloc(job->run_count, sizeof *ranks.members)};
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
        struct member alone = {.run = &job->runs[i]};

        if (!alone.run->shares_memory)
            succeeded = replay_with_histories(
                (struct run_group){.job = job, .members = &alone, .count = 1}, error);
    }
    return succeeded;
}
