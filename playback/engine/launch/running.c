#include "playback/engine/launch/running.h"

#include "common/map.h"
#include "model/api/leaves.h"
#include "playback/engine/code/store.h"
#include "playback/engine/hip.h"
#include "playback/engine/launch/wait.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define TIMEOUT_SECONDS 2

struct hrr_running_launch {
    struct hrr_running *all;
    struct hrr_suspect suspect;
    const char *name;
    void *stream;
    bool was_awaited;
    TAILQ_ENTRY(hrr_running_launch) link;
};

struct hrr_running *hrr_running_new(void)
{
    struct hrr_running *all = calloc(1, sizeof *all);

    if (all)
        TAILQ_INIT(&all->launches);
    return all;
}

struct hrr_running_launch *hrr_running_add(const struct hrr_launch *launch)
{
    struct hrr_running *all = launch->call->replay->running;
    struct hrr_running_launch *running = malloc(sizeof *running);

    if (!running) {
        hrr_replay_fail_memory(launch->call);
        return NULL;
    }
    *running = (struct hrr_running_launch){
        .all = all,
        .suspect = {launch->position, launch->call->kernel, launch->call->recorded->device},
        .name = hrr_code_kernel_symbol(launch->call->replay->code, launch->kernel),
        .stream = launch->stream,
    };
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
    pthread_cond_broadcast(&all->one_finished);
    pthread_mutex_unlock(&all->lock);
    free(running);
}

static void on_finished(void *stream, int status, void *running)
{
    (void)stream;
    (void)status;
    hrr_running_remove(running);
}

/* A callback holds its stream back, so a launch leaves the list before the next one starts. */
bool hrr_running_remove_later(struct hrr_running_launch *running, const struct hrr_launch *launch)
{
    int mode = hrr_capture_relax();
    int32_t status = HRR_HIP(hipStreamAddCallback, launch->stream, (void *)on_finished, running, 0);

    hrr_capture_restore(mode);
    if (status == HRR_HIP_SUCCESS)
        return true;
    bool has_finished = hrr_wait_for_stream(launch->call, launch->stream);
    hrr_running_remove(running);
    return has_finished;
}

bool hrr_running_await(struct hrr_running *all)
{
    struct timespec deadline;

    pthread_mutex_lock(&all->lock);
    while (!TAILQ_EMPTY(&all->launches) && !TAILQ_FIRST(&all->launches)->was_awaited) {
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += TIMEOUT_SECONDS;
        if (pthread_cond_timedwait(&all->one_finished, &all->lock, &deadline) != 0 &&
            !TAILQ_EMPTY(&all->launches))
            TAILQ_FIRST(&all->launches)->was_awaited = true;
    }
    bool is_empty = TAILQ_EMPTY(&all->launches);
    pthread_mutex_unlock(&all->lock);
    return is_empty;
}

bool hrr_running_is_empty(struct hrr_running *all)
{
    pthread_mutex_lock(&all->lock);
    bool is_empty = TAILQ_EMPTY(&all->launches);
    pthread_mutex_unlock(&all->lock);
    return is_empty;
}

/* Only the first launch of each stream can be running. */
static size_t count_suspects(struct hrr_running *all, const char *name, struct hrr_suspect *suspect)
{
    struct hrr_map streams = {0};
    struct hrr_running_launch *running;
    size_t count = 0;

    TAILQ_FOREACH(running, &all->launches, link)
    {
        /* The reserved handles mean one stream for each device, or for each thread. */
        uint64_t stream = (uintptr_t)running->stream ^ (uint64_t)running->suspect.device << 56;
        bool is_first =
            (uintptr_t)running->stream == HRR_STREAM_PER_THREAD || !hrr_map_get(&streams, stream);

        if (is_first && strcmp(running->name, name) == 0 && count++ == 0)
            *suspect = running->suspect;
        if (!hrr_map_put(&streams, stream, running))
            count = 0;
    }
    hrr_map_free(&streams);
    return count;
}

bool hrr_running_find(struct hrr_running *all, const char *name, struct hrr_suspect *suspect)
{
    pthread_mutex_lock(&all->lock);
    size_t count = count_suspects(all, name, suspect);
    pthread_mutex_unlock(&all->lock);
    if (count > 1)
        suspect->position = (struct hrr_position){HRR_NO_CALL, HRR_NO_NODE};
    return count > 0;
}
