#include "playback/supervisor/spawn.h"

#include "archive/notes.h"
#include "common/cli.h"
#include "common/code_object/target.h"
#include "common/gpu_driver.h"
#include "common/install_tree.h"
#include "common/log.h"
#include "common/memory_check.h"
#include "common/preload.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

bool hrr_spawn_prepare(struct hrr_job *job, struct hrr_error *error)
{
    const struct hrr_replay_options *options = job->options;
    char *library;
    bool added;

    /* Under hrr-softgpu it is in the environment already. */
    job->softgpu = dlsym(RTLD_DEFAULT, HRR_MEMORY_CHECK_SYMBOL) != NULL;
    if (options->gpu && (job->softgpu || hrr_replay_options_need_softgpu(options)))
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "--gpu rules out the software GPU, which hrr-softgpu, --softgpu and some "
                        "checks use");
    if (options->gpu && !hrr_gpu_driver_exists())
        return hrr_fail(error, HRR_ERROR_NOT_FOUND,
                        "--gpu needs a real GPU, and this machine has no /dev/kfd or /dev/dxg");
    if (job->softgpu)
        return true;
    job->softgpu = hrr_replay_options_need_softgpu(options);
    if (!job->softgpu && hrr_gpu_driver_exists())
        return true;
    if (!job->softgpu && !job->is_silent)
        hrr_log_info("this machine has no AMD GPU, so the software GPU stands in");
    job->softgpu = true;
    library = hrr_private_path("libhrr-softgpu.so", error);
    added = library && hrr_preload_add(library, error);
    free(library);
    return added;
}

/* The user's own settings come first. */
static void suggest_number(const char *variable, uint64_t number)
{
    char text[32];

    snprintf(text, sizeof text, "%" PRIu64, number);
    if (number > 0)
        setenv(variable, text, 0);
}

static void imitate_devices(const struct hrr_process *process)
{
    const struct hrr_value *device = hrr_note_next(process, "device", NULL);
    struct hrr_target target;

    if (hrr_target_parse(hrr_note_text(device, "target"), &target))
        setenv("HRR_SOFTGPU_ARCH", hrr_target_format(&target).text, 0);
    suggest_number("HRR_SOFTGPU_GPUS", hrr_note_count(process, "device"));
    suggest_number("HRR_SOFTGPU_MEMORY", hrr_note_number(device, "memory"));
    suggest_number("HRR_SOFTGPU_COMPUTE_UNITS", hrr_note_number(device, "compute_units"));
    suggest_number("HRR_SOFTGPU_ORDERED", hrr_note_number(device, "ordered") != 0);
    suggest_number("HRR_SOFTGPU_SHUFFLE", hrr_note_number(device, "shuffle"));
}

static const char **build_command(const struct hrr_job *job, const char *worker,
                                  const char *descriptor)
{
    enum {
        OWN_WORDS = 6
    };
    const struct hrr_replay_options *options = job->options;
    const char **words;
    size_t count = 0;

    while (job->arguments[count])
        count++;
    words = calloc(count + OWN_WORDS, sizeof *words);
    if (!words)
        return NULL;
    count = 0;
    if (options->loader)
        words[count++] = options->loader;
    if (options->library_path) {
        words[count++] = "--library-path";
        words[count++] = options->library_path;
    }
    words[count++] = worker;
    words[count++] = descriptor;
    for (char **argument = job->arguments; *argument; argument++)
        words[count++] = *argument;
    return words;
}

static void silence(void)
{
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);

    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
}

/* The supervisor has one thread, so its child may do anything before exec. */
static _Noreturn void become_worker(const struct hrr_job *job, const struct hrr_run *run,
                                    const char **command)
{
    struct hrr_assignment *assignment = &run->report->store->assignment;
    struct hrr_error error;
    sigset_t none;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Ctrl-C reaches the whole process group, and is the supervisor's to act on. */
    signal(SIGINT, SIG_IGN);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    fcntl(run->report_descriptor, F_SETFD, 0);
    fcntl(assignment->history_descriptor, F_SETFD, 0);
    assignment->is_other = job->is_other;
    assignment->log_descriptor = job->log_descriptor;
    if (job->options->compare)
        fcntl(job->log_descriptor, F_SETFD, 0);
    if (assignment->ranks_descriptor >= 0)
        fcntl(assignment->ranks_descriptor, F_SETFD, 0);
    /* What kernels print must not get into the JSON. */
    if (job->options->json)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    if (assignment->pass.is_quiet || job->is_silent)
        silence();
    if (job->softgpu)
        imitate_devices(run->process);
    execv(command[0], (char **)command);
    hrr_fail_errno(&error, "cannot run %s", command[0]);
    hrr_report_note(run->report, HRR_SECTION_ERROR, "%s", error.message);
    _exit(HRR_EXIT_USAGE);
}

bool hrr_spawn(const struct hrr_job *job, struct hrr_run *run, struct hrr_error *error)
{
    char *worker = hrr_private_path("hrr-replay-worker", error);
    const char **command;
    char descriptor[16];
    pid_t child = -1;

    if (!worker)
        return false;
    snprintf(descriptor, sizeof descriptor, "%d", run->report_descriptor);
    command = build_command(job, worker, descriptor);
    run->threads = calloc(HRR_PROGRESS_THREADS, sizeof *run->threads);
    fflush(stdout);
    if (command && run->threads)
        child = fork();
    if (child == 0)
        become_worker(job, run, command);
    if (child < 0)
        hrr_fail_errno(error, "cannot start a worker");
    run->started = child > 0;
    run->worker = run->started ? child : 0;
    free((void *)command);
    free(worker);
    return run->started;
}
