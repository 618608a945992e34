#include "playback/engine/stall.h"

#include "common/clock.h"
#include "common/memory_check.h"
#include "playback/options.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#define PERIOD_SECONDS 2
#define LONGEST_PERIOD_SECONDS 20

static void *watch(void *context)
{
    struct hrr_replay *replay = context;
    struct hrr_progress *progress = replay->progress;
    struct hrr_standstill *standstill = &progress->standstill;

    while (progress->stage <= HRR_STAGE_DRAINING) {
        uint64_t calls = progress->calls;
        enum hrr_gpu_state state = HRR_GPU_IDLE;

        sleep(PERIOD_SECONDS);
        if (progress->calls == calls)
            state = replay->softgpu->settle();
        if (progress->calls != calls || state != standstill->state ||
            hrr_now() > standstill->holds_until_ns)
            standstill->seconds = 0;
        standstill->state = state;
        standstill->calls = calls;
        standstill->seconds += PERIOD_SECONDS;
        standstill->holds_until_ns = hrr_now() + LONGEST_PERIOD_SECONDS * HRR_NS_PER_SECOND;
    }
    return NULL;
}

bool hrr_stall_watch(struct hrr_replay *replay, struct hrr_error *error)
{
    pthread_t thread;

    if (!replay->softgpu || hrr_options_as_on_hardware())
        return true;
    replay->progress->standstill.is_known = true;
    errno = pthread_create(&thread, NULL, watch, replay);
    if (errno != 0)
        return hrr_fail_errno(error, "cannot start a thread");
    pthread_detach(thread);
    return true;
}
