#include "playback/supervisor/stall.h"

#include "common/clock.h"

/* The seconds for which no call may end. */
enum {
    STALLED_SECONDS = 6,
    /* A kernel that polls may yet be getting on, and ranks may be answering each other. */
    UNSURE_SECONDS = 60,
    /* Hardware cannot tell, but none of its work ran for longer than the whole recording. */
    SLOWDOWN = 4,
    /* A longer gap between two looks is no waiting, but Ctrl-Z. */
    SUSPENDED_SECONDS = 10,
};

enum standing {
    MOVING,
    IDLE,    /* it has no GPU work, and may be waiting for another rank */
    BLOCKED, /* on its GPU */
};

/* A call that hung in the recording is meant to hang again. */
static bool awaits_call_that_returned(const struct hrr_progress *progress)
{
    bool has_any = false;

    for (size_t slot = 0; slot < HRR_PROGRESS_THREADS; slot++) {
        const struct hrr_activity *activity = &progress->threads[slot];

        if (activity->serial % 2 == 1 && activity->in_flight)
            return false;
        has_any |= activity->serial % 2 == 1;
    }
    return has_any;
}

static uint64_t activity_of(const struct hrr_progress *progress)
{
    uint64_t sum = progress->stage;

    for (size_t slot = 0; slot < HRR_PROGRESS_THREADS; slot++)
        sum += progress->threads[slot].serial;
    return sum;
}

static bool stands_still(struct hrr_run *run, bool has_peers, double now)
{
    const struct hrr_progress *progress = &run->report->store->progress;
    const struct hrr_standstill *standstill = &progress->standstill;
    bool is_sure = standstill->state == HRR_GPU_STALLED && !has_peers;

    if (!standstill->is_known)
        return hrr_unchanged_for(&run->activity, activity_of(progress), now) >=
               UNSURE_SECONDS + SLOWDOWN * (double)run->recorded_ns / HRR_NS_PER_SECOND;
    return standstill->calls == progress->calls && hrr_now() <= standstill->holds_until_ns &&
           standstill->seconds >= (is_sure ? STALLED_SECONDS : UNSURE_SECONDS);
}

static enum standing standing_of(struct hrr_run *run, bool has_peers, double now)
{
    const struct hrr_progress *progress = &run->report->store->progress;
    bool has_no_work = progress->standstill.is_known && progress->standstill.state == HRR_GPU_IDLE;

    if (!stands_still(run, has_peers, now) || progress->stage == HRR_STAGE_STARTING)
        return MOVING;
    return !has_no_work && progress->stage == HRR_STAGE_REPLAYING &&
                   awaits_call_that_returned(progress)
               ? BLOCKED
               : IDLE;
}

bool hrr_job_is_stalled(struct hrr_job *job, double now)
{
    size_t workers = 0;
    size_t counts[BLOCKED + 1] = {0};
    bool was_suspended = now - job->watched_at > SUSPENDED_SECONDS;

    job->watched_at = now;
    for (size_t i = 0; i < job->run_count; i++) {
        workers += job->runs[i].worker != 0;
        if (was_suspended)
            job->runs[i].activity = (struct hrr_sighting){0};
    }
    for (size_t i = 0; i < job->run_count; i++)
        if (job->runs[i].worker)
            counts[standing_of(&job->runs[i], workers > 1, now)]++;
    return counts[BLOCKED] > 0 && counts[MOVING] == 0;
}
