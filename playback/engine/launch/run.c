#include "playback/engine/launch/run.h"

#include "playback/engine/hip.h"
#include "playback/engine/launch/running.h"
#include "playback/engine/launch/snapshot.h"
#include "playback/engine/launch/wait.h"
#include "playback/engine/perform.h"

static bool notify(enum hrr_event_kind kind, struct hrr_launch *launch)
{
    return hrr_tools_notify(kind, (struct hrr_event){.call = launch->call, .launch = launch});
}

/* A legacy launch used up its configuration. */
static bool perform_again(const struct hrr_launch *launch)
{
    if (launch->call->function->traits & HRR_TRAIT_CONFIGURED) {
        struct hrr_hip_dim3 grid = {hrr_launch_blocks(launch, 0), hrr_launch_blocks(launch, 1),
                                    hrr_launch_blocks(launch, 2)};
        struct hrr_hip_dim3 block = {launch->geometry.block[0], launch->geometry.block[1],
                                     launch->geometry.block[2]};

        HRR_HIP(hipConfigureCall, grid, block, launch->geometry.shared_bytes, launch->stream);
        HRR_HIP(hipSetupArgument, (void *)launch->arguments, launch->argument_size, 0);
    }
    return hrr_replay_perform(launch->call);
}

static bool queue(struct hrr_launch *launch)
{
    if (!notify(HRR_ON_BEFORE_RUN, launch))
        return false;
    bool is_made = launch->runs++ ? perform_again(launch) : hrr_replay_perform(launch->call);
    return notify(HRR_ON_QUEUED, launch) && is_made;
}

bool hrr_launch_run_once(struct hrr_launch *launch)
{
    if (launch->needs == HRR_NEED_NOTHING)
        return queue(launch);

    struct hrr_running_launch *running = hrr_running_add(launch);
    if (!running)
        return false;
    bool succeeded = queue(launch);
    if (launch->needs == HRR_NEED_SETTLING)
        return hrr_running_settle(running, launch) && succeeded;
    succeeded = succeeded && hrr_wait_for_stream(launch->call, launch->stream);
    hrr_running_remove(running);
    return succeeded;
}

static bool conclude(struct hrr_launch *launch, bool has_run)
{
    if (has_run && notify(HRR_ON_LAUNCHED, launch))
        return true;
    notify(HRR_ON_LAUNCH_FAILED, launch);
    return false;
}

static bool run_alone(struct hrr_launch *launch)
{
    struct hrr_snapshot snapshot;

    if (!hrr_wait_for_all_devices(launch->call) ||
        !hrr_wait_for_stream(launch->call, launch->stream))
        return false;
    launch->snapshot = &snapshot;
    bool succeeded =
        conclude(launch, hrr_snapshot_begin(&snapshot, launch) && hrr_launch_run_once(launch) &&
                             hrr_snapshot_end(&snapshot));
    hrr_snapshot_free(&snapshot);
    launch->snapshot = NULL;
    return succeeded;
}

bool hrr_launch_run(struct hrr_replay_call *call)
{
    pthread_rwlock_t *exclusion = &call->replay->running->exclusion;
    struct hrr_launch launch;

    if (!hrr_launch_read(&launch, call))
        return false;
    if (!(launch.dispatch = hrr_dispatch_of_call(call)))
        return hrr_replay_fail_memory(call);
    launch.needs = call->replay->tools->needs;
    if (!notify(HRR_ON_PLAN_LAUNCH, &launch))
        return false;

    bool is_alone = launch.needs >= HRR_NEED_CHANGES;
    if (is_alone)
        pthread_rwlock_wrlock(exclusion);
    else
        pthread_rwlock_rdlock(exclusion);
    bool succeeded =
        is_alone ? run_alone(&launch) : conclude(&launch, hrr_launch_run_once(&launch));
    pthread_rwlock_unlock(exclusion);
    return succeeded;
}
