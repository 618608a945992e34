#include "runtime/window/gate.h"

#include <pthread.h>
#include <string.h>
#include <time.h>

bool hrr_window_is_used;

/* Threads that keep calling must not hold a checkpoint off for ever. */
static const pthread_rwlock_t fresh_gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static pthread_rwlock_t gate = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static uint64_t stream_era;

void hrr_gate_enter(struct hrr_thread_window *thread, struct hrr_stream **stream)
{
    if (thread->is_inside)
        return;
    pthread_rwlock_rdlock(&gate);
    thread->is_inside = true;
    if (thread->stream_era != stream_era)
        *stream = NULL;
    thread->stream_era = stream_era;
}

void hrr_gate_leave(struct hrr_thread_window *thread)
{
    if (thread->is_inside && !thread->is_keeper) {
        thread->is_inside = false;
        pthread_rwlock_unlock(&gate);
    }
}

bool hrr_gate_close(unsigned seconds)
{
    struct timespec limit;

    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += seconds;
    return pthread_rwlock_timedwrlock(&gate, &limit) == 0;
}

void hrr_gate_open(void)
{
    pthread_rwlock_unlock(&gate);
}

void hrr_gate_forget_streams(void)
{
    stream_era++;
}

void hrr_gate_after_fork(void)
{
    memcpy(&gate, &fresh_gate, sizeof gate);
}
