#include "playback/supervisor/plan.h"

#include "archive/notes.h"
#include "common/demangle/demangle.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>

/* Each process keeps a few files open, and a job may have a thousand. */
static void allow_many_files(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static bool is_chosen(const struct hrr_job *job, const struct hrr_archive *archive, size_t index)
{
    struct hrr_process *process;
    bool chosen;

    if (job->options->process == HRR_OPTION_UNSET || job->has_peers)
        return true;
    /* Damage to another process does not keep this one from being replayed. */
    process = hrr_process_open(archive, index, NULL);
    chosen = process && hrr_process_info(process)->pid == job->options->process;
    hrr_process_close(process);
    return chosen;
}

static bool uses_kernel(const struct hrr_job *job, const char *typed)
{
    for (size_t i = 0; i < job->run_count; i++) {
        const struct hrr_value *note = NULL;

        while ((note = hrr_note_next(job->runs[i].process, "kernel", note))) {
            if (hrr_demangle_matches(hrr_note_text(note, "name"), typed))
                return true;
        }
    }
    return false;
}

static bool check_options(const struct hrr_job *job, struct hrr_error *error)
{
    const struct hrr_replay_options *options = job->options;

    for (size_t i = 0; i < options->replace_kernel.count; i++) {
        struct hrr_replacement_request request =
            hrr_replacement_request(options->replace_kernel.items[i]);

        if (!uses_kernel(job, request.name))
            return hrr_fail(error, HRR_ERROR_NOT_FOUND,
                            "--replace-kernel: the archive has no kernel called '%.300s'; "
                            "hrr-archive info lists its kernels",
                            request.name);
    }
    if (options->stop_at != HRR_OPTION_UNSET && job->run_count == 1 &&
        options->stop_at >= job->runs[0].recorded_calls)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND,
                        "--stop-at: there is no call %" PRIu64 ", since the archive holds %" PRIu64,
                        options->stop_at, job->runs[0].recorded_calls);
    return true;
}

static bool advise_on_damage(const struct hrr_archive *archive, struct hrr_error *error)
{
    const struct hrr_error cause = *error;

    if (cause.code != HRR_ERROR_INVALID)
        return false;
    return hrr_fail(error, cause.code, "%s; copy the archive again%s", cause.message,
                    hrr_archive_info(archive)->packed ? "" : ", or try hrr-archive repair");
}

bool hrr_plan(struct hrr_job *job, const struct hrr_archive *archive, struct hrr_error *error)
{
    size_t count = hrr_archive_info(archive)->process_count;

    if (count == 0)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND,
                        "%s holds no process: record a program that calls HIP",
                        job->options->archive);
    job->runs = calloc(count, sizeof *job->runs);
    if (!job->runs)
        return hrr_fail_memory(error);
    allow_many_files();
    for (size_t index = 0; index < count; index++) {
        if (is_chosen(job, archive, index) &&
            !hrr_run_open(&job->runs[job->run_count++], archive, index, error))
            return advise_on_damage(archive, error);
    }
    if (job->run_count == 0)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND,
                        "the archive has no readable process %" PRIu64
                        "; hrr-archive info lists its processes",
                        job->options->process);
    return check_options(job, error);
}

void hrr_plan_free(struct hrr_job *job)
{
    for (size_t i = 0; i < job->run_count; i++)
        hrr_run_close(&job->runs[i]);
    free(job->runs);
}
