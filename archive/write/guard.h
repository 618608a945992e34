/* Brackets system calls made on a program's thread, which must see neither errno nor a cancel. */
#pragma once

#include <errno.h>
#include <pthread.h>

struct hrr_guard {
    int saved_errno;
    int cancel_state;
};

static inline struct hrr_guard hrr_guard_enter(void)
{
    struct hrr_guard guard = {.saved_errno = errno};

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard.cancel_state);
    return guard;
}

static inline void hrr_guard_leave(struct hrr_guard guard)
{
    pthread_setcancelstate(guard.cancel_state, NULL);
    errno = guard.saved_errno;
}
