#include "playback/engine/stall.h"

#include "common/memory_check.h"
#include "playback/options.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

/* With no call over. A kernel that polls may yet be getting on with something else. */
enum {
    PERIOD_SECONDS = 2,
    STALLED_SECONDS = 6,
    POLLING_SECONDS = 60,
};

/* The first of the calls in progress. NULL if one of them hung in the recording too. */
static const struct hrr_activity *find_blocked(const struct hrr_progress *progress)
{
    const struct hrr_activity *first = NULL;

    for (size_t slot = 0; slot < HRR_PROGRESS_THREADS; slot++) {
        const struct hrr_activity *activity = &progress->threads[slot];

        if (activity->serial % 2 == 0)
            continue;
        if (activity->in_flight)
            return NULL;
        if (!first || activity->index < first->index)
            first = activity;
    }
    return first;
}

static void give_up(struct hrr_replay *replay, const struct hrr_activity *blocked)
{
    hrr_report_add(replay->report,
                   &(struct hrr_finding){
                       HRR_SECTION_DOUBT, blocked->index, blocked->node,
                       .api = hrr_functions[blocked->function].name,
                       .text = "it waits for GPU work that is waiting for a write which has not "
                               "come: --max-wall-seconds waits longer, and names the kernel"});
    hrr_report_stop(replay->report);
}

static void *watch(void *context)
{
    struct hrr_replay *replay = context;
    const struct hrr_progress *progress = replay->progress;
    unsigned seconds = 0;

    while (progress->stage <= HRR_STAGE_REPLAYING && !hrr_report_stopped(replay->report)) {
        uint64_t calls = progress->calls;
        enum hrr_gpu_state state = HRR_GPU_IDLE;
        const struct hrr_activity *blocked;

        sleep(PERIOD_SECONDS);
        if (progress->calls == calls)
            state = replay->softgpu->settle();
        blocked = state != HRR_GPU_IDLE && progress->calls == calls ? find_blocked(progress) : NULL;
        seconds = blocked ? seconds + PERIOD_SECONDS : 0;
        if (blocked && seconds >= (state == HRR_GPU_STALLED ? STALLED_SECONDS : POLLING_SECONDS))
            give_up(replay, blocked);
    }
    return NULL;
}

bool hrr_stall_watch(struct hrr_replay *replay, struct hrr_error *error)
{
    const struct hrr_replay_options *options = replay->options;
    pthread_t thread;

    /* Another rank may be the one that ends the wait. */
    if (!replay->softgpu || replay->ranks || options->sync_watchdog_ms != HRR_OPTION_UNSET ||
        options->max_wall_seconds > 0)
        return true;
    errno = pthread_create(&thread, NULL, watch, replay);
    if (errno != 0)
        return hrr_fail_errno(error, "cannot start a thread");
    pthread_detach(thread);
    return true;
}
