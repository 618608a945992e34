#include "codegen/base/tool.h"

#include "common/file.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static bool run_between(const char *const *arguments, int input, int output, int *status,
                        struct hrr_error *error)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    int failure;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    failure = posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    if (failure || waitpid(child, status, 0) < 0)
        return hrr_fail_errno(error, "cannot run %s", arguments[0]);
    if (!WIFEXITED(*status))
        return hrr_fail(error, HRR_ERROR_SYSTEM, "%s was killed", arguments[0]);
    *status = WEXITSTATUS(*status);
    return true;
}

static const char *read_back(int descriptor)
{
    off_t size = lseek(descriptor, 0, SEEK_END);
    char *text = size < 0 ? NULL : hrr_pool_array((size_t)size + 1, 1);

    return text && pread(descriptor, text, (size_t)size, 0) == size ? text : NULL;
}

/* Files in memory, unlike pipes, cannot fill up while the other side is waiting. */
bool hrr_tool_run(const char *const *arguments, const char *input, struct hrr_tool_result *result,
                  struct hrr_error *error)
{
    int in = memfd_create("input", MFD_CLOEXEC);
    int out = memfd_create("output", MFD_CLOEXEC);

    result->output = NULL;
    if (in < 0 || out < 0 || !hrr_write_all(in, input, strlen(input)) ||
        lseek(in, 0, SEEK_SET) < 0) {
        hrr_fail_errno(error, "cannot run %s", arguments[0]);
    } else if (run_between(arguments, in, out, &result->status, error)) {
        result->output = read_back(out);
        if (!result->output)
            hrr_fail_errno(error, "cannot read what %s printed", arguments[0]);
    }
    if (in >= 0)
        close(in);
    if (out >= 0)
        close(out);
    return result->output != NULL;
}
