#include "playback/supervisor/explain.h"

#include "common/log.h"
#include "playback/supervisor/causes.h"
#include "playback/supervisor/verdict.h"

/* A launch that the runtime has lost explains the data, and must not make it pass as unwritten. */
static bool needs_explaining(const struct hrr_run_group *group)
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

static bool has_changed(const struct hrr_run_group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        if (group->members[i].has_changed)
            return true;
    }
    return false;
}

/* After a first probe with a fill has changed the data. */
static bool leave_out_unwritten(struct hrr_run_group *group, struct hrr_error *error)
{
    const struct hrr_job *job = group->job;

    if (!hrr_run_group_follow(group, &(struct hrr_variation){.fill = HRR_SECOND_FILL}, error))
        return false;
    if (!group->has_unwritten || job->options->output || job->cut != HRR_CUT_NONE)
        return true;
    if (job->options->alters && !hrr_run_group_follow(group, NULL, error))
        return false;
    if (!job->is_silent)
        hrr_log_info("replaying again, to leave out the bytes that nothing wrote");
    return hrr_run_group_discard(group, error) && hrr_run_group_settle(group, false, 0, error);
}

static bool find_cause(struct hrr_run_group *group, bool varies_with_fill, struct hrr_error *error)
{
    for (enum hrr_cause cause = 0; cause < HRR_CAUSE_COUNT; cause++) {
        struct hrr_variation variation = hrr_cause_variation(cause);
        bool is_possible = false;

        for (size_t i = 0; i < group->count; i++)
            is_possible |= hrr_cause_is_possible(cause, group->job, &group->members[i].witness,
                                                 varies_with_fill);
        if (!is_possible)
            continue;
        if (!hrr_run_group_follow(group, &variation, error))
            return false;
        for (size_t i = 0; i < group->count; i++) {
            struct hrr_run_member *member = &group->members[i];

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

bool hrr_explain_mismatch(struct hrr_run_group *group, struct hrr_error *error)
{
    if (!needs_explaining(group))
        return true;
    if (!hrr_run_group_follow(group, &(struct hrr_variation){.fill = HRR_FIRST_FILL}, error))
        return false;

    bool varies_with_fill = has_changed(group);
    if (varies_with_fill && !leave_out_unwritten(group, error))
        return false;
    return !needs_explaining(group) || find_cause(group, varies_with_fill, error);
}
