#include "playback/supervisor/compare.h"

#include "playback/supervisor/launch_pairs.h"
#include "playback/supervisor/passes.h"
#include "playback/supervisor/plan.h"
#include "playback/supervisor/verdict.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* A log can be larger than memory, so it is a file with no name. */
static bool open_log(struct hrr_job *job, struct hrr_error *error)
{
    const char *folder = getenv("TMPDIR");

    folder = folder && *folder ? folder : "/tmp";
    job->log_descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    return job->log_descriptor >= 0 ||
           hrr_fail_errno(error, "--compare cannot make a file in %s", folder);
}

/* It is the one at the same place in its archive. */
static bool choose_process(const struct hrr_job *job, const struct hrr_archive *archive,
                           uint64_t *pid, struct hrr_error *error)
{
    size_t count = hrr_archive_info(archive)->process_count;
    size_t index = count == 1 ? 0 : job->runs[0].process_index;

    if (job->run_count > 1)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "the archive holds %zu processes: choose one for --compare with --process",
                        job->run_count);
    if (index >= count)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND, "%s holds only %zu processes",
                        job->options->compare, count);

    struct hrr_process *process = hrr_process_open(archive, index, error);
    if (process)
        *pid = hrr_process_info(process)->pid;
    hrr_process_close(process);
    return process != NULL;
}

/* Launches that the other replay never made must not pass for ones that it lacks. */
static void report_other(const struct hrr_job *job, const struct hrr_job *other)
{
    const struct hrr_report_store *store = other->runs[0].report->store;
    enum hrr_verdict verdict = hrr_totals_of(other->runs, 1).verdict;

    for (size_t section = 0; verdict > HRR_VERDICT_REPRODUCED && section < HRR_SECTION_COUNT;
         section++) {
        if (store->sections[section].count == 0 || hrr_sections[section].verdict != verdict)
            continue;
        hrr_report_note(job->runs[0].report,
                        verdict == HRR_VERDICT_ERROR ? HRR_SECTION_ERROR : HRR_SECTION_DOUBT,
                        "the replay of %s ended as %s: %s", job->options->compare,
                        hrr_verdicts[verdict].name,
                        hrr_finding_format(&store->findings[section][0]).text);
        return;
    }
}

bool hrr_compare_recordings(struct hrr_job *job, struct hrr_error *error)
{
    struct hrr_replay_options options = *job->options;
    struct hrr_archive *archive = hrr_archive_open(options.compare, 0, error);
    struct hrr_job other = {.options = &options,
                            .arguments = job->arguments,
                            .softgpu = job->softgpu,
                            .start = job->start,
                            .is_other = true,
                            .is_silent = true,
                            .log_descriptor = -1};

    hrr_replay_options_for_other(&options);
    job->log_descriptor = -1;
    bool succeeded = archive && choose_process(job, archive, &options.process, error) &&
                     hrr_plan(&other, archive, error) && open_log(job, error) &&
                     open_log(&other, error) && hrr_passes_make(job, error);
    other.cut = job->cut;
    succeeded =
        succeeded && hrr_passes_make(&other, error) && hrr_launch_pairs_compare(job, &other, error);
    if (succeeded)
        report_other(job, &other);
    hrr_plan_free(&other);
    if (other.log_descriptor >= 0)
        close(other.log_descriptor);
    if (job->log_descriptor >= 0)
        close(job->log_descriptor);
    hrr_archive_close(archive);
    return succeeded;
}
