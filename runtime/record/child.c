#include "runtime/record/child.h"

#include "common/cli.h"
#include "runtime/record/program.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_BY_SIGNAL = 128
};

/* Lets one blocked signal have its default effect on this process. */
static void suffer(int number)
{
    sigset_t one;

    sigemptyset(&one);
    sigaddset(&one, number);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

static bool is_from_terminal(const siginfo_t *info)
{
    /* A hang-up goes to the leader of the session alone. */
    return info->si_code == SI_KERNEL && info->si_signo != SIGALRM &&
           (info->si_signo != SIGHUP || getsid(0) != getpid());
}

static void pass_on(const siginfo_t *info, pid_t child)
{
    int number = info->si_signo;

    /* The terminal signals the whole group, and so does a program that signals its own. */
    if (!is_from_terminal(info) && info->si_pid != child)
        kill(child, number);
    if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
        suffer(number);
}

static bool wait_for(struct hrr_child *child, const sigset_t *signals, struct hrr_error *error)
{
    for (;;) {
        pid_t ended = waitpid(child->pid, &child->wait_status, WNOHANG);
        siginfo_t info;

        if (ended != 0)
            return ended > 0 || hrr_fail_errno(error, "cannot wait for the program");
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD)
            pass_on(&info, child->pid);
    }
}

/* Returns in the parent, with the child's id or -1. A failed exec leaves its errno in `failure`. */
static pid_t start(const char *path, char **command, const sigset_t *blocked, int *failure)
{
    /* While SIGCHLD is ignored, nobody can learn how a child ended. */
    sighandler_t inherited_action = signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid();
    sigset_t inherited_mask;

    sigprocmask(SIG_SETMASK, blocked, &inherited_mask);

    pid_t child = fork();
    if (child != 0)
        return child;
    /* The one signal that cannot be passed on. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        raise(SIGKILL);
    signal(SIGCHLD, inherited_action);
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    execvp(path, command);
    *failure = errno;
    _exit(HRR_EXIT_CANNOT_RUN);
}

static int explain(const char *path, int failure, struct hrr_error *error)
{
    /* The file itself was there a moment ago. */
    if (failure == ENOENT) {
        hrr_fail(error, HRR_ERROR_NOT_FOUND,
                 "cannot run %s: the interpreter that it names is missing", path);
        return HRR_EXIT_NOT_FOUND;
    }
    errno = failure;
    hrr_fail_errno(error, "cannot run %s", path);
    return HRR_EXIT_CANNOT_RUN;
}

int hrr_child_run(const char *path, char **command, struct hrr_child *child,
                  struct hrr_error *error)
{
    int *failure =
        mmap(NULL, sizeof *failure, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int status = HRR_EXIT_USAGE;
    sigset_t all;

    if (failure == MAP_FAILED) {
        hrr_fail_memory(error);
        return status;
    }
    sigfillset(&all);
    child->pid = start(path, command, &all, failure);
    if (child->pid < 0)
        hrr_fail_errno(error, "cannot start %s", path);
    else if (wait_for(child, &all, error))
        status = *failure ? explain(path, *failure, error) : 0;
    munmap(failure, sizeof *failure);
    return status;
}

int hrr_child_mirror(const struct hrr_child *child)
{
    if (!WIFSIGNALED(child->wait_status))
        return WEXITSTATUS(child->wait_status);
    /* Our core would replace the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    suffer(WTERMSIG(child->wait_status));
    return EXIT_BY_SIGNAL + WTERMSIG(child->wait_status);
}
