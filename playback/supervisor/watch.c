#include "playback/supervisor/watch.h"

#include "common/clock.h"
#include "common/log.h"
#include "playback/supervisor/meter.h"
#include "playback/supervisor/stall.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TICK_NS = 10 * 1000 * 1000,
    STOP_SECONDS = 3,   /* for a worker that has stopped to get out of its calls */
    ANSWER_SECONDS = 2, /* for the software GPU to say what it is running */
    HINT_SECONDS = 10,
};

double hrr_seconds(void)
{
    return (double)hrr_now() / HRR_NS_PER_SECOND;
}

static sigset_t watched_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

void hrr_watch_prepare(void)
{
    sigset_t signals = watched_signals();

    /* Were it ignored, as a parent may have left it, no worker could be waited for. */
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

static bool has_pending_launch(const struct hrr_progress *progress)
{
    bool has_any = progress->pending_forgotten;

    for (size_t i = 0; i < HRR_PROGRESS_LAUNCHES; i++)
        has_any |= progress->recent[i].pending;
    return has_any;
}

/* The worker makes no more calls meanwhile, so the report still tells where it was. */
static void ask_what_is_running(struct hrr_run *run)
{
    struct hrr_progress *progress = &run->report->store->progress;
    double deadline = hrr_seconds() + ANSWER_SECONDS;

    hrr_report_stop(run->report);
    progress->running.is_asked = true;
    while (!progress->running.is_known && has_pending_launch(progress) &&
           progress->stage != HRR_STAGE_FINISHED && hrr_seconds() < deadline)
        usleep(TICK_NS / 1000);
}

static void cut(const struct hrr_job *job, struct hrr_run *run, enum hrr_cut reason)
{
    if (!run->worker || run->cut != HRR_CUT_NONE)
        return;
    run->cut = reason;
    if (job->softgpu && reason != HRR_CUT_PEER && reason != HRR_CUT_STOPPED &&
        run->report->store->progress.stage != HRR_STAGE_FINISHED)
        ask_what_is_running(run);
    kill(run->worker, SIGKILL);
}

static void cut_all(struct hrr_job *job, enum hrr_cut reason)
{
    for (size_t i = 0; i < job->run_count; i++)
        cut(job, &job->runs[i], reason);
}

static bool is_overdue(const struct hrr_replay_options *options, double seconds)
{
    return options->sync_watchdog_ms != HRR_OPTION_UNSET &&
           seconds * 1000 >= (double)options->sync_watchdog_ms;
}

static bool has_time_limit(const struct hrr_replay_options *options)
{
    return options->sync_watchdog_ms != HRR_OPTION_UNSET || options->max_wall_seconds > 0;
}

static void watch_calls(const struct hrr_job *job, struct hrr_run *run, double now)
{
    for (size_t slot = 0; slot < HRR_PROGRESS_THREADS; slot++) {
        const struct hrr_activity *activity = &run->report->store->progress.threads[slot];
        uint64_t serial = activity->serial;
        double seconds = hrr_unchanged_for(&run->threads[slot], serial, now);

        if (serial % 2 == 0 || run->cut != HRR_CUT_NONE)
            continue;
        if (is_overdue(job->options, seconds)) {
            run->stuck_thread = slot;
            cut(job, run, HRR_CUT_WATCHDOG);
        } else if (activity->in_flight && seconds > HINT_SECONDS && !run->warned_of_hang &&
                   !has_time_limit(job->options)) {
            run->warned_of_hang = true;
            hrr_log_info("call %" PRIu64 " never returned in the recording, and has not here "
                         "either; Ctrl-C or --sync-watchdog-ms ends it",
                         hrr_progress_load(&activity->index));
        }
    }
}

static void watch_worker(const struct hrr_job *job, struct hrr_run *run, double now)
{
    enum hrr_stage stage = run->report->store->progress.stage;
    bool stopped = hrr_report_stopped(run->report);
    double seconds = hrr_unchanged_for(&run->stage, stage * 2U + stopped, now);

    watch_calls(job, run, now);
    if (run->cut != HRR_CUT_NONE)
        return;
    if (run->deadline > 0 && now > run->deadline) {
        cut(job, run, HRR_CUT_WALL_LIMIT);
    } else if (stage == HRR_STAGE_REPLAYING && stopped && seconds > STOP_SECONDS) {
        cut(job, run, HRR_CUT_STOPPED);
    } else if (stage == HRR_STAGE_DRAINING && is_overdue(job->options, seconds)) {
        run->stuck_thread = SIZE_MAX;
        cut(job, run, HRR_CUT_WATCHDOG);
    } else if (stage == HRR_STAGE_DRAINING && seconds > HRR_DRAIN_SECONDS &&
               !has_time_limit(job->options)) {
        cut(job, run, HRR_CUT_DRAIN);
    }
}

static void reap(struct hrr_job *job, struct hrr_run *run)
{
    if (waitpid(run->worker, &run->wait_status, WNOHANG) == 0)
        return;
    run->worker = 0;
    /* The workers that run beside it share its memory, and would wait for it for ever. */
    if (run->report->store->progress.stage != HRR_STAGE_FINISHED || hrr_report_stopped(run->report))
        cut_all(job, HRR_CUT_PEER);
}

/* Returns whether any worker is still running. */
static bool tick(struct hrr_job *job)
{
    double now = hrr_seconds();
    double limit = job->options->max_wall_seconds;
    bool running = false;

    if (job->cut == HRR_CUT_NONE && limit > 0 && now - job->start >= limit)
        job->cut = HRR_CUT_WALL_LIMIT;
    if (job->cut != HRR_CUT_NONE)
        cut_all(job, job->cut);
    else if (!has_time_limit(job->options) && hrr_job_is_stalled(job, now))
        cut_all(job, HRR_CUT_STALL);
    for (size_t i = 0; i < job->run_count; i++) {
        struct hrr_run *run = &job->runs[i];

        if (run->worker)
            reap(job, run);
        if (run->worker)
            watch_worker(job, run, now);
        running |= run->worker != 0;
    }
    return running;
}

void hrr_watch(struct hrr_job *job)
{
    sigset_t signals = watched_signals();
    struct hrr_meter meter = hrr_meter_start(job, hrr_seconds());

    while (tick(job)) {
        int received = sigtimedwait(&signals, NULL, &(struct timespec){.tv_nsec = TICK_NS});

        if (received == SIGINT || received == SIGTERM)
            job->cut = HRR_CUT_INTERRUPT;
        hrr_meter_update(&meter, job, hrr_seconds());
    }
    hrr_meter_clear(&meter);
}
