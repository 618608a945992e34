/*
 * Linked into every program and library of a coverage build. gcov writes its counts at exit(),
 * which a replay worker, a child of hrr-record and a process with a GPU fault never reach.
 */
#include <signal.h>
#include <stdlib.h>

void write_counts(void) __asm__("__gcov_dump");
_Noreturn void real_exit(int status) __asm__("__real__exit");
_Noreturn void wrapped_exit(int status) __asm__("__wrap__exit");

/* Each library has counts of its own, so each one's handler passes the signal to the last. */
static struct sigaction previous;

static void on_abort(int number)
{
    write_counts();
    sigaction(number, &previous, NULL);
    raise(number);
}

void wrapped_exit(int status)
{
    write_counts();
    real_exit(status);
}

__attribute__((constructor)) static void keep_counts(void)
{
    struct sigaction action = {.sa_handler = on_abort, .sa_flags = SA_NODEFER};

    sigaction(SIGABRT, &action, &previous);
    at_quick_exit(write_counts);
}
