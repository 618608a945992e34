#include "playback/engine/launch/running.h"

#include "common/map.h"
#include "model/api/leaves.h"
#include "model/streams.h"
#include "playback/engine/code/store.h"
#include "playback/engine/hip.h"
#include "playback/engine/launch/wait.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

struct hrr_running_launch {
    struct hrr_running *all;
    struct hrr_dispatch *dispatch;
    uint64_t stream; /* its hrr_stream_key() */
    TAILQ_ENTRY(hrr_running_launch) link;
};

struct hrr_running *hrr_running_new(void)
{
    struct hrr_running *all = calloc(1, sizeof *all);

    if (all)
        TAILQ_INIT(&all->launches);
    return all;
}

struct hrr_dispatch *hrr_dispatch_of_call(const struct hrr_replay_call *call)
{
    const struct hrr_value *note = hrr_process_note(call->replay->process, "kernel", call->kernel);
    struct hrr_running *all = call->replay->running;

    pthread_mutex_lock(&all->lock);
    struct hrr_dispatch *dispatch = hrr_arena_alloc(&all->dispatches, sizeof *dispatch);
    pthread_mutex_unlock(&all->lock);
    if (dispatch)
        *dispatch = (struct hrr_dispatch){hrr_replay_position(call),
                                          note ? hrr_code_kernel_symbol(call->replay->code, note)
                                               : call->function->name,
                                          note != NULL, call->recorded->device, call->kernel};
    return dispatch;
}

struct hrr_running_launch *hrr_running_add(const struct hrr_launch *launch)
{
    struct hrr_running *all = launch->call->replay->running;
    struct hrr_running_launch *running = malloc(sizeof *running);

    if (!running) {
        hrr_replay_fail_memory(launch->call);
        return NULL;
    }
    *running = (struct hrr_running_launch){.all = all,
                                           .dispatch = launch->dispatch,
                                           .stream = hrr_stream_key(launch->call->operation)};
    pthread_mutex_lock(&all->lock);
    TAILQ_INSERT_TAIL(&all->launches, running, link);
    pthread_mutex_unlock(&all->lock);
    return running;
}

void hrr_running_remove(struct hrr_running_launch *running)
{
    struct hrr_running *all = running->all;

    pthread_mutex_lock(&all->lock);
    TAILQ_REMOVE(&all->launches, running, link);
    pthread_mutex_unlock(&all->lock);
    free(running);
}

static void on_finished(void *stream, int status, void *running)
{
    (void)stream;
    (void)status;
    hrr_running_remove(running);
}

static bool is_stalled(const struct hrr_launch *launch)
{
    while (HRR_HIP(hipStreamQuery, launch->stream) == HRR_HIP_NOT_READY) {
        if (launch->call->replay->softgpu->settle() != HRR_GPU_IDLE)
            return HRR_HIP(hipStreamQuery, launch->stream) == HRR_HIP_NOT_READY;
        sched_yield();
    }
    return false;
}

/* A callback holds its stream back, so a launch leaves the list before the next one starts. */
bool hrr_running_settle(struct hrr_running_launch *running, struct hrr_launch *launch)
{
    int mode = hrr_capture_relax();

    launch->is_stalled =
        is_stalled(launch) && HRR_HIP(hipStreamAddCallback, launch->stream, (void *)on_finished,
                                      running, 0) == HRR_HIP_SUCCESS;
    hrr_capture_restore(mode);
    if (launch->is_stalled)
        return true;
    bool has_finished = hrr_wait_for_stream(launch->call, launch->stream);
    hrr_running_remove(running);
    return has_finished;
}

bool hrr_running_is_empty(struct hrr_running *all)
{
    pthread_mutex_lock(&all->lock);
    bool is_empty = TAILQ_EMPTY(&all->launches);
    pthread_mutex_unlock(&all->lock);
    return is_empty;
}

/* Only the first launch of each stream can be running. */
static size_t count_suspects(struct hrr_running *all, const char *name,
                             struct hrr_dispatch **suspect)
{
    struct hrr_map streams = {0};
    struct hrr_running_launch *running;
    size_t count = 0;

    TAILQ_FOREACH(running, &all->launches, link)
    {
        bool is_first = !hrr_map_get(&streams, running->stream);

        if (is_first && strcmp(running->dispatch->name, name) == 0 && count++ == 0)
            *suspect = running->dispatch;
        if (!hrr_map_put(&streams, running->stream, running))
            count = 0;
    }
    hrr_map_free(&streams);
    return count;
}

struct hrr_dispatch *hrr_running_find(struct hrr_running *all, const char *name)
{
    struct hrr_dispatch *suspect = NULL;

    pthread_mutex_lock(&all->lock);
    size_t count = count_suspects(all, name, &suspect);
    struct hrr_dispatch *found =
        count == 1 ? suspect : hrr_arena_alloc(&all->dispatches, sizeof *found + strlen(name) + 1);
    pthread_mutex_unlock(&all->lock);
    if (found && count != 1)
        *found = (struct hrr_dispatch){{HRR_NO_CALL, HRR_NO_NODE},
                                       memcpy(found + 1, name, strlen(name)),
                                       true,
                                       suspect ? suspect->device : 0,
                                       suspect ? suspect->kernel : 0};
    return found;
}
