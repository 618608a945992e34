#include "playback/tools/gpu_access.h"

#include "common/clock.h"
#include "playback/engine/code/code.h"
#include "playback/engine/handles.h"
#include "playback/engine/hip.h"
#include "playback/engine/memory/memory.h"

#include <unistd.h>

static uint64_t find_global(void *context, uint64_t module, const char *name, uint64_t size,
                            uint64_t *variable)
{
    const struct hrr_replay *replay = context;

    *variable = 0;
    return (uintptr_t)hrr_code_registered_global(replay->code, module, name, size);
}

static uint64_t to_live(void *context, unsigned kind, uint64_t recorded)
{
    const struct hrr_replay *replay = context;
    uint64_t live = 0;

    if (kind == HRR_ADDRESS_KIND)
        return hrr_replay_memory_to_live(replay, recorded);
    hrr_handles_find(replay->handles, kind, recorded, &live);
    return live;
}

static void to_recorded(void *context, void *data, size_t size)
{
    hrr_replay_memory_to_recorded(context, data, size);
}

/* The present bytes stand for the copy, since they hold the results that no call has seen yet. */
static bool is_watched(void *context, uint64_t address, struct hrr_watching *watching)
{
    return hrr_replay_memory_is_watched(context, address, &watching->is_exposed);
}

struct hrr_gpu_access hrr_replay_gpu_access(struct hrr_replay *replay)
{
    return (struct hrr_gpu_access){hrr_hip_call, find_global, to_live,
                                   to_recorded,  is_watched,  replay};
}

/* The software GPU knows when all its work only waits, but not whether a peer is about to end that.
 */
static bool settles(const struct hrr_replay *replay)
{
    const uint64_t timeout_ns = replay->ranks ? UINT64_C(5) * HRR_NS_PER_SECOND : 0;
    const useconds_t pause_us = 1000;
    uint64_t start = hrr_now();

    while (replay->softgpu->settle() != HRR_GPU_IDLE) {
        if (hrr_now() - start >= timeout_ns)
            return false;
        usleep(pause_us);
    }
    return true;
}

bool hrr_replay_await_idle(const struct hrr_replay *replay, uint64_t devices,
                           struct hrr_error *error)
{
    int32_t status = HRR_HIP_SUCCESS;
    int current = 0;

    if (replay->softgpu && !settles(replay))
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED,
                        "a kernel or a stream is waiting there for a later call, or for another "
                        "process: choose another call");
    HRR_HIP(hipGetDevice, &current);
    for (int device = 0; !status && device < replay->device_count && device < 64; device++) {
        if (devices >> device & 1 && !(status = HRR_HIP(hipSetDevice, device)))
            status = HRR_HIP(hipDeviceSynchronize, 0);
    }
    HRR_HIP(hipSetDevice, current);
    return status == HRR_HIP_SUCCESS ||
           hrr_fail(error, HRR_ERROR_SYSTEM, "the wait for the GPU gave %s",
                    hrr_hip_status_name(status));
}
