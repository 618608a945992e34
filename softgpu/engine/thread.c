#include "softgpu/engine/thread.h"

#include "common/error.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum bell_state {
    BELL_SILENT,
    BELL_RUNG,
    BELL_AWAITED,
};

static struct timespec timespec_of(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / HRR_NS_PER_SECOND),
                             (long)(nanoseconds % HRR_NS_PER_SECOND)};
}

void hrr_sleep_us(uint64_t microseconds)
{
    struct timespec length = timespec_of(microseconds * 1000);

    if (microseconds)
        nanosleep(&length, NULL);
}

bool hrr_thread_start(pthread_t *thread, const char *name, void *(*run)(void *context),
                      void *context, struct hrr_error *error)
{
    sigset_t blocked;
    sigset_t previous;

    /* Blocking these would turn a crash in a program's callback into a kill with no handler. */
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int failure = pthread_create(thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (failure) {
        errno = failure;
        return hrr_fail_errno(error, "cannot start the thread %s", name);
    }
    pthread_setname_np(*thread, name);
    return true;
}

void hrr_bell_ring(struct hrr_bell *bell)
{
    if (atomic_exchange(&bell->state, BELL_RUNG) == BELL_AWAITED)
        syscall(SYS_futex, &bell->state, FUTEX_WAKE_PRIVATE, 1);
}

/* A futex, since semaphores before glibc 2.30 time out only by a clock that can jump. */
void hrr_bell_wait(struct hrr_bell *bell, uint64_t deadline)
{
    struct timespec until = timespec_of(deadline);

    if (atomic_exchange(&bell->state, BELL_AWAITED) != BELL_RUNG)
        syscall(SYS_futex, &bell->state, FUTEX_WAIT_BITSET_PRIVATE, BELL_AWAITED,
                deadline == HRR_NEVER ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
    atomic_exchange(&bell->state, BELL_SILENT);
}
