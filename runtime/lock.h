/* A mutex for code on the program's threads, which the program may cancel at any system call. */
#pragma once

#include <pthread.h>

struct hrr_lock {
    pthread_mutex_t mutex;
    int cancel_state;
};

#define HRR_LOCK_INIT                                                                              \
    {                                                                                              \
        .mutex = PTHREAD_MUTEX_INITIALIZER                                                         \
    }

static inline void hrr_lock(struct hrr_lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &lock->cancel_state);
}

static inline void hrr_unlock(struct hrr_lock *lock)
{
    int cancel_state = lock->cancel_state;

    pthread_mutex_unlock(&lock->mutex);
    pthread_setcancelstate(cancel_state, NULL);
}

/* For a forked child, in which the thread that held the lock does not exist. */
static inline void hrr_lock_reset(struct hrr_lock *lock)
{
    pthread_mutex_init(&lock->mutex, NULL);
}
