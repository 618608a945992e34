/* hrr-record: runs a program with the capture library preloaded, and stores how it ended. */
#include "archive/writer.h"
#include "common/cli.h"
#include "common/install_tree.h"
#include "common/log.h"
#include "common/preload.h"
#include "runtime/job.h"
#include "runtime/options.h"
#include "runtime/record/child.h"
#include "runtime/record/program.h"
#include "runtime/settings.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

static const char help[] =
    "Usage: hrr-record -o ARCHIVE [OPTION...] [--] PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs a program, records its HIP calls and their data, and exits as the program did.\n"
    "\n"
    "Options:\n"
    "  -o, --output ARCHIVE  the folder to create\n"
    "  -f, --force           replace the archive of an earlier run\n"
    "  --append              add to an archive that exists\n"
    "  -h, --help            show this help\n"
    "  --version             show the version\n"
    "\n"
    "Recording to find a bug:\n"
    "  --keep-debug-info     keep debug sections, so that replay can name source lines\n"
    "  --fill BYTE           fill new device memory with BYTE, here and at replay\n"
    "  --watch-all           record all pinned, managed and registered memory, for\n"
    "                        kernels that reach it through a disguised pointer\n"
    "\n"
    "Limiting the cost:\n"
    "  --ranks LIST          record only these ranks of a parallel job, such as 0,2-5\n"
    "  --max-size SIZE       stop recording when the archive reaches SIZE, such as 20G\n"
    "  --watch-limit SIZE    check at most SIZE of the host memory that kernels use;\n"
    "                        if there is more, a replay is inconclusive\n"
    "\n"
    "Recording part of a long job:\n"
    "  --from WHEN           start then, with a checkpoint of all that is on the GPU\n"
    "  --until WHEN          stop then, and let the program carry on\n"
    "  --keep-last N         keep at least the last N launches, however the program ends\n"
    "\n"
    "WHEN is launch:N (counted from 0), seconds:S, range:NAME (a roctx range), profiler\n"
    "(hipProfilerStart and hipProfilerStop), or file:PATH (once it exists).\n"
    "\n"
    "Example:\n"
    "  hrr-record -o run.hrr ./app --steps 10\n"
    "  mpirun -n 4 hrr-record -o job.hrr ./app\n";

enum {
    OPTION_APPEND = 256,
    OPTION_MAX_SIZE,
    OPTION_RANKS,
    OPTION_WATCH_ALL,
    OPTION_WATCH_LIMIT,
    OPTION_FILL,
    OPTION_KEEP_DEBUG_INFO,
    OPTION_FROM,
    OPTION_UNTIL,
    OPTION_KEEP_LAST,
};

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"force", no_argument, NULL, 'f'},
    {"append", no_argument, NULL, OPTION_APPEND},
    {"max-size", required_argument, NULL, OPTION_MAX_SIZE},
    {"ranks", required_argument, NULL, OPTION_RANKS},
    {"watch-all", no_argument, NULL, OPTION_WATCH_ALL},
    {"watch-limit", required_argument, NULL, OPTION_WATCH_LIMIT},
    {"fill", required_argument, NULL, OPTION_FILL},
    {"keep-debug-info", no_argument, NULL, OPTION_KEEP_DEBUG_INFO},
    {"from", required_argument, NULL, OPTION_FROM},
    {"until", required_argument, NULL, OPTION_UNTIL},
    {"keep-last", required_argument, NULL, OPTION_KEEP_LAST},
    {0},
};

struct options {
    const char *output;
    bool force;
    bool append;
    /* As the library reads them; NULL if not given. */
    const char *max_size;
    const char *ranks;
    const char *watch_all;
    const char *watch_limit;
    const char *fill;
    const char *keep_debug_info;
    const char *keep_last;
    const char *from_text, *until_text;
    struct hrr_moment from, until;
};

static bool take_option(struct options *options, int option, struct hrr_error *error)
{
    uint64_t size;
    uint8_t byte;

    switch (option) {
    case 'o':
        options->output = optarg;
        return true;
    case 'f':
        options->force = true;
        return true;
    case OPTION_APPEND:
        options->append = true;
        return true;
    case OPTION_MAX_SIZE:
        options->max_size = optarg;
        return hrr_max_size_parse(optarg, &size, error) || hrr_fail_within(error, "--max-size");
    case OPTION_RANKS:
        options->ranks = optarg;
        return hrr_ranks_check(optarg, error) || hrr_fail_within(error, "--ranks");
    case OPTION_WATCH_ALL:
        options->watch_all = "1";
        return true;
    case OPTION_WATCH_LIMIT:
        options->watch_limit = optarg;
        return hrr_max_size_parse(optarg, &size, error) || hrr_fail_within(error, "--watch-limit");
    case OPTION_FILL:
        options->fill = optarg;
        return hrr_fill_parse(optarg, &byte, error) || hrr_fail_within(error, "--fill");
    case OPTION_FROM:
        options->from_text = optarg;
        return hrr_moment_parse(optarg, &options->from, error) || hrr_fail_within(error, "--from");
    case OPTION_UNTIL:
        options->until_text = optarg;
        return hrr_moment_parse(optarg, &options->until, error) ||
               hrr_fail_within(error, "--until");
    case OPTION_KEEP_LAST:
        options->keep_last = optarg;
        return hrr_keep_last_parse(optarg, &size, error) || hrr_fail_within(error, "--keep-last");
    default:
        options->keep_debug_info = "1";
        return true;
    }
}

static bool set_variable(const char *name, const char *value, struct hrr_error *error)
{
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0 || hrr_fail_memory(error);
}

static bool set_moment(const char *name, const char *text, const struct hrr_moment *moment,
                       struct hrr_error *error)
{
    char absolute[sizeof moment->text + sizeof "file:"];

    snprintf(absolute, sizeof absolute, "file:%s", moment->text);
    return set_variable(name, moment->kind == HRR_MOMENT_FILE ? absolute : text, error);
}

static bool preload_library(struct hrr_error *error)
{
    char *library = hrr_private_path("libhrr-capture.so", error);
    bool added = library && hrr_preload_add(library, error);

    free(library);
    return added;
}

/* AddressSanitizer refuses to start behind a preloaded library, in case that replaces malloc. */
static bool reassure_sanitizer(struct hrr_error *error)
{
    const char *given = getenv("ASAN_OPTIONS");
    char *options = NULL;

    if (asprintf(&options, "verify_asan_link_order=0:%s", given ? given : "") < 0)
        return hrr_fail_memory(error);

    bool set = set_variable("ASAN_OPTIONS", options, error);
    free(options);
    return set;
}

static bool export_settings(const struct options *options, const char *folder, uint64_t run,
                            struct hrr_error *error)
{
    char recording[PATH_MAX + 32];

    snprintf(recording, sizeof recording, "%" PRIx64 ":%s", run, folder);
    return reassure_sanitizer(error) && set_variable(HRR_ENV_RECORDING, recording, error) &&
           set_variable(HRR_ENV_OUTPUT, NULL, error) &&
           set_variable(HRR_ENV_MAX_SIZE, options->max_size, error) &&
           set_variable(HRR_ENV_RANKS, options->ranks, error) &&
           set_variable(HRR_ENV_WATCH_ALL, options->watch_all, error) &&
           set_variable(HRR_ENV_WATCH_LIMIT, options->watch_limit, error) &&
           set_variable(HRR_ENV_FILL, options->fill, error) &&
           set_moment(HRR_ENV_FROM, options->from_text, &options->from, error) &&
           set_moment(HRR_ENV_UNTIL, options->until_text, &options->until, error) &&
           set_variable(HRR_ENV_KEEP_LAST, options->keep_last, error) &&
           set_variable(HRR_ENV_KEEP_DEBUG_INFO, options->keep_debug_info, error);
}

/* Such a rank still takes the library, since it may be a launcher whose own ranks are selected. */
static bool is_bystander(const struct options *options, const struct hrr_launcher_job *job)
{
    return job->has_rank && job->world_size != 1 && !hrr_job_is_selected(job, options->ranks);
}

static enum hrr_if_exists choose_if_exists(const struct options *options,
                                           const struct hrr_launcher_job *job)
{
    /* Without a name, it cannot tell the parts of its own job from those of an earlier one. */
    if (options->append || (!job->name[0] && is_bystander(options, job)))
        return HRR_EXISTING_JOIN;
    return options->force ? HRR_EXISTING_REPLACE : HRR_EXISTING_REFUSE;
}

static bool create_folder(const struct options *options, const struct hrr_launcher_job *job,
                          char *folder, struct hrr_error *error)
{
    enum hrr_if_exists if_exists = choose_if_exists(options, job);

    if (!hrr_folder_create(options->output, job->name[0] ? job->name : NULL, if_exists, error)) {
        size_t length = strlen(error->message);

        if (if_exists == HRR_EXISTING_REFUSE && strstr(error->message, "holds a recording"))
            snprintf(error->message + length, sizeof error->message - length,
                     "; choose another name, or add --force or --append");
        return false;
    }
    /* Absolute, since the program may change its folder before it calls HIP. */
    return realpath(options->output, folder) ||
           hrr_fail_errno(error, "cannot find %s", options->output);
}

/* If --ranks selects none of a job's ranks, its first speaks for all. */
static bool expects_parts(const struct options *options, const struct hrr_launcher_job *job)
{
    return !is_bystander(options, job) ||
           (job->rank == 0 && !hrr_job_has_selected(job, options->ranks));
}

static void conclude(const struct options *options, const struct hrr_launcher_job *job,
                     const char *folder, uint64_t run, const char *program,
                     const struct hrr_child *child)
{
    struct hrr_error error;
    size_t parts = 0;

    if (!hrr_folder_store_ending(folder, run, (uint32_t)child->pid, child->wait_status, &error))
        hrr_log_warning("cannot store how the program ended: %s", error.message);
    if (!hrr_folder_count_parts(folder, run, &parts, &error))
        hrr_log_warning("%s", error.message);
    else if (parts == 0 && expects_parts(options, job))
        hrr_log_warning("nothing was recorded: %s", hrr_program_excuse(program, options->ranks));
}

static int record(const struct options *options, char **command)
{
    struct hrr_launcher_job job = hrr_job_from_environment();
    uint64_t run = hrr_unique_id();
    char program[PATH_MAX];
    char folder[PATH_MAX];
    struct hrr_child child;
    struct hrr_error error;
    int status = hrr_program_find(command[0], program, &error);

    if (status == 0 && !(preload_library(&error) && create_folder(options, &job, folder, &error) &&
                         export_settings(options, folder, run, &error)))
        status = HRR_EXIT_USAGE;
    if (status == 0)
        status = hrr_child_run(program, command, &child, &error);
    if (status == 0) {
        conclude(options, &job, folder, run, program, &child);
        return hrr_child_mirror(&child);
    }
    hrr_log_error("%s", error.message);
    return status;
}

int main(int argc, char **argv)
{
    struct hrr_cli cli = {
        .name = "hrr-record", .help = help, .short_options = "+o:f", .options = long_options};
    struct options options = {0};
    struct hrr_error error;
    int option;

    while ((option = hrr_cli_next(&cli, argc, argv)) != HRR_CLI_END) {
        if (option == HRR_CLI_EXIT)
            return cli.status;
        if (!take_option(&options, option, &error))
            return hrr_cli_usage_error(&cli, "%s", error.message);
    }
    if (!options.output || !options.output[0])
        return hrr_cli_usage_error(&cli, "name the archive to create, with -o ARCHIVE");
    if (options.force && options.append)
        return hrr_cli_usage_error(&cli, "choose one of --force and --append");
    if (options.until.kind == options.from.kind && options.until.number <= options.from.number &&
        (options.from.kind == HRR_MOMENT_LAUNCH || options.from.kind == HRR_MOMENT_SECONDS))
        return hrr_cli_usage_error(&cli, "--until must come after --from");
    if (optind == argc)
        return hrr_cli_usage_error(&cli, "name the program to record");
    return record(&options, argv + optind);
}
