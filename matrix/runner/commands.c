#include "matrix/runner/commands.h"

#include "common/file.h"
#include "common/install_tree.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TIME_LIMIT_SECONDS "200"
#define MOST_WORDS 32
#define LONGEST_ERRORS 600
#define LARGEST_LOG ((size_t)64 << 20)
#define CANNOT_RUN 127

struct child_command {
    const char *words[MOST_WORDS];
    size_t count;
};

static void add(struct child_command *command, const char *word)
{
    if (word && command->count < MOST_WORDS - 1)
        command->words[command->count++] = word;
}

static void add_option(struct child_command *command, const char *option, const char *value)
{
    if (value) {
        add(command, option);
        add(command, value);
    }
}

static void add_ours(struct hrr_matrix *matrix, struct child_command *command, const char *name)
{
    char *path = hrr_command_path(name, NULL);

    add(command, hrr_matrix_text(matrix, "%s", path ? path : name));
    free(path);
}

static const char *log_path(struct hrr_matrix *matrix, const char *stream)
{
    return hrr_matrix_text(matrix, "%s/%s", matrix->scratch, stream);
}

static const char *read_errors(struct hrr_matrix *matrix)
{
    struct hrr_buffer log = {0};
    const char *errors;

    hrr_file_read(log_path(matrix, "stderr"), LARGEST_LOG, &log, NULL);
    while (log.size > 0 && log.data[log.size - 1] == '\n')
        log.size--;
    errors = hrr_buffer_text(&log) + (log.size > LONGEST_ERRORS ? log.size - LONGEST_ERRORS : 0);
    errors = hrr_matrix_text(matrix, "%s", errors);
    hrr_buffer_free(&log);
    return errors;
}

/* Its output goes to the files "stdout" and "stderr" in the scratch folder. */
static struct hrr_matrix_exit run(struct hrr_matrix *matrix, const struct child_command *command)
{
    const int mode = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_t actions;
    pid_t child;
    int failure;
    int status;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log_path(matrix, "stdout"), mode,
                                     0666);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log_path(matrix, "stderr"), mode,
                                     0666);
    failure = posix_spawnp(&child, command->words[0], &actions, NULL, (char *const *)command->words,
                           environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure || waitpid(child, &status, 0) < 0)
        return (struct hrr_matrix_exit){
            CANNOT_RUN, hrr_matrix_text(matrix, "cannot run %s: %s", command->words[0],
                                        failure ? strerror(failure) : "the wait failed")};
    return (struct hrr_matrix_exit){
        WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_errors(matrix)};
}

struct hrr_matrix_exit hrr_matrix_record(struct hrr_matrix *matrix, const char *archive,
                                         const char *program, const char *argument, unsigned gpus)
{
    const struct hrr_matrix_options *options = &matrix->options;
    struct child_command command = {{"timeout", "--kill-after=10", TIME_LIMIT_SECONDS}, 3};

    if (options->softgpu) {
        add_ours(matrix, &command, "hrr-softgpu");
        add_option(&command, "--gpus", hrr_matrix_text(matrix, "%u", gpus));
        add(&command, "--");
    }
    add_ours(matrix, &command, "hrr-record");
    add_option(&command, "--output", archive);
    add(&command, "--force");
    add(&command, "--");
    add(&command, options->loader);
    add_option(&command, "--library-path", options->library_path);
    add(&command, hrr_matrix_text(matrix, "%s/%s", options->workloads, program));
    add(&command, argument);
    return run(matrix, &command);
}

json_t *hrr_matrix_replay(struct hrr_matrix *matrix, const char *archive,
                          const char *const *options, const char **errors)
{
    struct child_command command = {0};

    add_ours(matrix, &command, "hrr-replay");
    add(&command, "--json");
    add(&command, matrix->options.softgpu ? "--softgpu" : NULL);
    add_option(&command, "--max-wall-seconds", TIME_LIMIT_SECONDS);
    add_option(&command, "--runtime", matrix->options.runtime);
    add_option(&command, "--loader", matrix->options.loader);
    add_option(&command, "--library-path", matrix->options.library_path);
    while (*options)
        add(&command, *options++);
    add(&command, archive);
    *errors = run(matrix, &command).errors;
    return json_load_file(log_path(matrix, "stdout"), 0, NULL);
}
