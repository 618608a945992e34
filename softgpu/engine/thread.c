#include "softgpu/engine/thread.h"

#include "common/arithmetic.h"
#include "common/error.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define SHORTEST_NAP_NS 50000
#define LONGEST_NAP_NS 2000000

enum bell_state {
    BELL_SILENT,
    BELL_RUNG,
    BELL_AWAITED,
};

static _Atomic uint32_t change_count;
static atomic_uint sleeper_count;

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
static void sleep_while(_Atomic uint32_t *word, uint32_t value, uint64_t deadline)
{
    struct timespec until = timespec_of(deadline);

    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value,
            deadline == HRR_NEVER ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
}

void hrr_bell_wait(struct hrr_bell *bell, uint64_t deadline)
{
    if (atomic_exchange(&bell->state, BELL_AWAITED) != BELL_RUNG)
        sleep_while(&bell->state, BELL_AWAITED, deadline);
    atomic_exchange(&bell->state, BELL_SILENT);
}

void hrr_announce_change(void)
{
    change_count++;
    if (sleeper_count > 0)
        syscall(SYS_futex, &change_count, FUTEX_WAKE_PRIVATE, INT_MAX);
}

/* The longer a wait has lasted, the less it matters to see its end at once. */
static uint64_t next_look(uint64_t since)
{
    uint64_t now = hrr_now();

    return now + hrr_lesser(SHORTEST_NAP_NS + (now - since) / 2, LONGEST_NAP_NS);
}

bool hrr_wait_until(bool (*is_over)(void *context), void *context, uint64_t deadline)
{
    uint64_t start = hrr_now();

    for (;;) {
        uint32_t seen = change_count;

        if (is_over(context))
            return true;
        if (hrr_now() >= deadline)
            return false;
        sleeper_count++;
        sleep_while(&change_count, seen, hrr_lesser(next_look(start), deadline));
        sleeper_count--;
    }
}
