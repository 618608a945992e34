/* hrr-matrix: proves each function's class by running it. */
#include "common/cli.h"
#include "common/file.h"
#include "common/gpu_driver.h"
#include "common/log.h"
#include "matrix/runner/exports.h"
#include "matrix/runner/report.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FOLDERS 16

static const char help[] =
    "Usage: hrr-matrix --runtime LIB [OPTION...] WORKLOADS\n"
    "\n"
    "Records and replays the programs in WORKLOADS, and gives a verdict for each HIP function.\n"
    "\n"
    "It exits with 0 if nothing failed, 1 if anything did, and 2 if it could not run.\n"
    "scripts/matrix builds the workloads and then runs this.\n"
    "\n"
    "Options:\n"
    "  --runtime LIB         the libamdhip64 that the workloads were linked to\n"
    "  --loader PATH         the ld.so that it needs, if not the system's\n"
    "  --library-path DIRS   where that loader finds libraries\n"
    "  --softgpu             use the software GPU, as a machine with no GPU does\n"
    "  --json FILE           also write the report as JSON\n"
    "  --junit FILE          also write it as JUnit XML\n"
    "  --keep DIR            record into DIR, and leave the archives there\n"
    "  --only WORKLOAD       run no other workload, so that most functions fail\n"
    "  -h, --help            print this help\n"
    "  --version             print the version\n"
    "\n"
    "Example:\n"
    "  hrr-matrix --runtime /opt/rocm/lib/libamdhip64.so build/matrix-workloads/gpu\n";

static const struct option table[] = {
    {"runtime", required_argument, NULL, 'r'},
    {"loader", required_argument, NULL, 'l'},
    {"library-path", required_argument, NULL, 'p'},
    {"softgpu", no_argument, NULL, 's'},
    {"json", required_argument, NULL, 'j'},
    {"junit", required_argument, NULL, 'x'},
    {"keep", required_argument, NULL, 'k'},
    {"only", required_argument, NULL, 'o'},
    {0},
};

static void take_option(struct hrr_matrix_options *options, int option)
{
    const char **const values[] = {&options->runtime, &options->loader, &options->library_path,
                                   &options->json,    &options->junit,  &options->keep,
                                   &options->only};
    const char *letters = "rlpjxko";

    if (option == 's')
        options->softgpu = true;
    else
        *values[strchr(letters, option) - letters] = optarg;
}

static bool is_workload(const char *name)
{
    for (size_t i = 0; i < HRR_MATRIX_WORKLOAD_COUNT; i++) {
        if (strcmp(hrr_matrix_workloads[i].name, name) == 0)
            return true;
    }
    return false;
}

static bool is_program(struct hrr_matrix *matrix, const char *name)
{
    struct stat status;

    return stat(hrr_matrix_text(matrix, "%s/%s", matrix->options.workloads, name), &status) == 0 &&
           S_ISREG(status.st_mode) && (status.st_mode & S_IXUSR) && !strchr(name, '.');
}

static bool find_unnamed_workloads(struct hrr_matrix *matrix, struct hrr_error *error)
{
    DIR *folder = opendir(matrix->options.workloads);
    const struct dirent *entry;

    if (!folder)
        return hrr_fail_errno(error, "cannot read %s", matrix->options.workloads);
    while ((entry = readdir(folder))) {
        if (is_program(matrix, entry->d_name) && !is_workload(entry->d_name))
            hrr_matrix_fail(matrix, "the workloads",
                            hrr_matrix_text(matrix, "%s is present, but not named", entry->d_name));
    }
    closedir(folder);
    return true;
}

static bool make_scratch(struct hrr_matrix *matrix, struct hrr_error *error)
{
    const char *parent = getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp";
    char *path;

    if (matrix->options.keep) {
        matrix->scratch = matrix->options.keep;
        return mkdir(matrix->scratch, 0777) == 0 || errno == EEXIST ||
               hrr_fail_errno(error, "cannot make %s", matrix->scratch);
    }
    path = hrr_arena_printf(&matrix->arena, "%s/hrr-matrix-XXXXXX", parent);
    matrix->scratch = path ? mkdtemp(path) : NULL;
    return matrix->scratch || hrr_fail_errno(error, "cannot make a folder in %s", parent);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static void run_workloads(struct hrr_matrix *matrix)
{
    for (size_t i = 0; i < HRR_MATRIX_WORKLOAD_COUNT; i++) {
        const struct hrr_matrix_workload *workload = &hrr_matrix_workloads[i];

        if (!is_program(matrix, workload->name)) {
            hrr_matrix_fail(matrix, workload->name, "it is named, but missing");
        } else if (!matrix->options.only || strcmp(matrix->options.only, workload->name) == 0) {
            hrr_log_info("running %s", workload->name);
            hrr_matrix_run_workload(matrix, workload);
        }
    }
}

static void run_probes(struct hrr_matrix *matrix)
{
    for (int function = 0; function < HRR_API_COUNT; function++) {
        const struct hrr_matrix_group *group = hrr_matrix_group_of(matrix, function);

        if (group && group->evidence == HRR_MATRIX_EVIDENCE_CRASHES &&
            matrix->observations[function].exported)
            hrr_matrix_run_probe(matrix, function);
    }
}

/* In place, since the user may name a link, a pipe or a device. */
static bool write_file(const char *path, const struct hrr_buffer *text, struct hrr_error *error)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool written = (file >= 0 && hrr_write_all(file, text->data, text->size)) ||
                   hrr_fail_errno(error, "cannot write %s", path);

    if (file >= 0)
        close(file);
    return written;
}

/* With no `path`, it goes to stdout. */
static bool report(const struct hrr_matrix *matrix, hrr_matrix_reporter *reporter, const char *path,
                   struct hrr_error *error)
{
    struct hrr_buffer text = {0};
    bool written = true;

    reporter(&text, matrix);
    if (text.failed || matrix->arena.failed)
        written = hrr_fail_memory(error);
    else if (path)
        written = write_file(path, &text, error);
    else
        fputs(hrr_buffer_text(&text), stdout);
    hrr_buffer_free(&text);
    return written;
}

static bool run(struct hrr_matrix *matrix, struct hrr_error *error)
{
    const struct hrr_matrix_options *options = &matrix->options;

    if (!hrr_matrix_read_exports(matrix, error) || !find_unnamed_workloads(matrix, error) ||
        !make_scratch(matrix, error))
        return false;
    /* Probes die on purpose. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    run_workloads(matrix);
    if (!matrix->release)
        return hrr_fail(error, HRR_ERROR_INVALID, "no workload ran; %s: %s",
                        matrix->faults ? matrix->faults->subject : "each was skipped",
                        matrix->faults ? matrix->faults->text : "the machine lacks what it needs");
    if (!options->only)
        run_probes(matrix);
    hrr_matrix_judge(matrix);
    return report(matrix, hrr_matrix_report_text, NULL, error) &&
           (!options->json || report(matrix, hrr_matrix_report_json, options->json, error)) &&
           (!options->junit || report(matrix, hrr_matrix_report_junit, options->junit, error));
}

int main(int argc, char **argv)
{
    static struct hrr_matrix matrix;
    struct hrr_cli cli = {
        .name = "hrr-matrix", .help = help, .short_options = "", .options = table};
    struct hrr_matrix_options *options = &matrix.options;
    struct hrr_error error;
    int option;
    bool ran;

    while ((option = hrr_cli_next(&cli, argc, argv)) != HRR_CLI_END) {
        if (option == HRR_CLI_EXIT)
            return cli.status;
        take_option(options, option);
    }
    if (optind != argc - 1 || !options->runtime)
        return hrr_cli_usage_error(&cli, "give --runtime, and one folder of workloads");
    if (options->library_path && !options->loader)
        return hrr_cli_usage_error(&cli, "--library-path goes with --loader");
    if (options->only && !is_workload(options->only))
        return hrr_cli_usage_error(&cli, "there is no workload '%s'", options->only);
    options->workloads = argv[optind];
    options->softgpu |= !hrr_gpu_driver_exists();
    ran = run(&matrix, &error);
    if (!ran)
        hrr_log_error("%s", error.message);
    if (matrix.scratch && !options->keep)
        nftw(matrix.scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    hrr_arena_free(&matrix.arena);
    return hrr_cli_finish(ran ? matrix.failures > 0 : HRR_EXIT_USAGE);
}
