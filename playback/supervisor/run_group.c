#include "playback/supervisor/run_group.h"

#include "common/log.h"
#include "playback/ranks.h"
#include "playback/supervisor/ending.h"
#include "playback/supervisor/spawn.h"
#include "playback/supervisor/verdict.h"
#include "playback/supervisor/watch.h"

#include <stdio.h>
#include <unistd.h>

/* A variation may send a kernel into an endless loop, and another order takes one core. */
#define PROBE_SECONDS 30
#define PROBE_SLOWDOWN 100

bool hrr_run_group_any(const struct hrr_run_group *group, bool (*holds)(const struct hrr_run *))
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

bool hrr_run_asks_again(const struct hrr_run *run)
{
    return run->report->store->asks_again;
}

static bool is_clean(const struct hrr_run_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        const struct hrr_run *run = group->members[i].run;
        struct hrr_totals totals = hrr_totals_of(run, 1);
        bool is_whole =
            totals.calls == totals.recorded_calls || totals.calls > group->job->options->stop_at;

        if (!is_whole || totals.verdict >= HRR_VERDICT_DIVERGED || hrr_run_asks_again(run))
            return false;
    }
    return true;
}

static bool start_workers(struct hrr_run_group *group, struct hrr_error *error)
{
    bool is_refused = hrr_run_group_any(group, is_stopped);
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

static bool make_pass(struct hrr_run_group *group, struct hrr_pass pass, struct hrr_error *error)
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
        struct hrr_run_member *member = &group->members[i];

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

bool hrr_run_group_discard(struct hrr_run_group *group, struct hrr_error *error)
{
    bool succeeded = true;

    for (size_t i = 0; succeeded && i < group->count; i++) {
        struct hrr_run last = *group->members[i].run;

        succeeded = hrr_run_again(&last, group->members[i].run, error);
        hrr_run_discard(&last);
    }
    return succeeded;
}

bool hrr_run_group_settle(struct hrr_run_group *group, bool is_quiet, unsigned limit,
                          struct hrr_error *error)
{
    for (;;) {
        bool is_final = group->passes + 1 >= limit;

        if (!make_pass(group, (struct hrr_pass){.is_quiet = is_quiet, .is_final = is_final}, error))
            return false;
        if (is_final || !hrr_run_group_any(group, hrr_run_asks_again) ||
            group->job->cut != HRR_CUT_NONE)
            return true;
        if (!is_quiet && !group->job->is_silent)
            hrr_log_info("replaying again, since pass %u learned something that it needed earlier",
                         group->passes);
        if (!hrr_run_group_discard(group, error))
            return false;
    }
}

static bool has_broken_down(const struct hrr_run *run)
{
    const struct hrr_report_store *store = run->report->store;

    return store->sections[HRR_SECTION_ERROR].count > 0 ||
           (run->cut == HRR_CUT_NONE && store->progress.stage != HRR_STAGE_FINISHED);
}

static bool take_race(struct hrr_run_member *member)
{
    const struct hrr_report_store *store = member->run->report->store;
    const struct hrr_stored_finding *first = &store->findings[HRR_SECTION_FAULT][0];

    if (store->sections[HRR_SECTION_FAULT].count == 0 || first->index > member->witness.index)
        return false;
    snprintf(member->witness.race, HRR_WITNESS_NAMES, "%.*s", HRR_WITNESS_NAMES - 1, first->text);
    return true;
}

static bool make_probe(struct hrr_run_group *group, struct hrr_variation variation,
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
        struct hrr_run_member *member = &group->members[i];
        const struct hrr_testimony *testimony = &member->run->report->store->testimony;
        enum hrr_cut cut = member->run->cut;

        member->has_changed = member->witness.count > 0 && !testimony->is_unchanged;
        member->is_cut = group->job->cut != HRR_CUT_NONE || cut == HRR_CUT_WALL_LIMIT ||
                         cut == HRR_CUT_WATCHDOG || cut == HRR_CUT_STALL ||
                         (variation.seeks_races && has_broken_down(member->run));
        if (variation.seeks_races)
            member->has_changed = take_race(member) || member->is_cut;
        group->has_unwritten |= testimony->has_unwritten;
    }
    return true;
}

bool hrr_run_group_follow(struct hrr_run_group *group, const struct hrr_variation *variation,
                          struct hrr_error *error)
{
    bool succeeded = true;
    size_t count;

    for (count = 0; succeeded && count < group->count; count++) {
        struct hrr_run_member *member = &group->members[count];

        member->set_aside = *member->run;
        succeeded = hrr_run_again(&member->set_aside, member->run, error);
    }
    succeeded = succeeded && (variation ? make_probe(group, *variation, error)
                                        : hrr_run_group_settle(group, true, HRR_PASS_LIMIT, error));
    for (size_t i = 0; i < count; i++) {
        hrr_run_discard(group->members[i].run);
        *group->members[i].run = group->members[i].set_aside;
    }
    return succeeded;
}
