#include "playback/engine/launch/inspect.h"

#include "playback/engine/launch/running.h"
#include "playback/engine/memory/memory.h"

#include <stdlib.h>

static void out_of_memory(void *context)
{
    const struct hrr_replay *replay = context;

    hrr_report_note(replay->report, HRR_SECTION_ERROR, "out of memory");
}

static void *begin(const char *kernel, void *context)
{
    const struct hrr_replay *replay = context;
    struct hrr_dispatch *dispatch = hrr_running_find(replay->running, kernel);

    if (!dispatch)
        out_of_memory(context);
    return dispatch;
}

static void accessed(const struct hrr_gpu_transfer *transfer, void *replay)
{
    hrr_tools_notify(HRR_ON_ACCESS, (struct hrr_event){.replay = replay, .transfer = transfer});
}

static void found(const struct hrr_gpu_finding *finding, void *replay)
{
    hrr_tools_notify(HRR_ON_FINDING, (struct hrr_event){.replay = replay, .finding = finding});
}

static bool is_host_memory(uint64_t address, void *replay)
{
    struct hrr_allocation_origin allocation;

    return hrr_replay_memory_origin(replay, address, &allocation) && allocation.host;
}

bool hrr_inspect_kernels(struct hrr_replay *replay)
{
    if (!replay->softgpu || !replay->tools || !replay->tools->gpu_checks)
        return true;

    struct hrr_gpu_observer *observer = malloc(sizeof *observer);
    if (!observer)
        return false;
    *observer = (struct hrr_gpu_observer){
        replay->tools->gpu_checks, replay, begin, accessed, found, is_host_memory, out_of_memory};
    replay->softgpu->observe(observer);
    return true;
}
