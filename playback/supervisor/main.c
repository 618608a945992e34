/* hrr-replay never loads HIP itself, so a runtime that aborts or hangs still gives a report. */
#include "common/cli.h"
#include "common/install_tree.h"
#include "common/log.h"
#include "playback/supervisor/cut.h"
#include "playback/supervisor/passes.h"
#include "playback/supervisor/plan.h"
#include "playback/supervisor/ranges.h"
#include "playback/supervisor/reduce.h"
#include "playback/supervisor/spawn.h"
#include "playback/supervisor/summary.h"
#include "playback/supervisor/verdict.h"
#include "playback/supervisor/watch.h"

#include "playback/supervisor/compare.h"
#include <stdlib.h>
#include <unistd.h>

/* Returns only if it fails. */
static void run_archive_tool(const struct hrr_replay_options *options, struct hrr_error *error)
{
    char *tool = hrr_command_path("hrr-archive", error);
    const char *command = options->repair ? "repair" : options->events ? "dump" : "info";

    if (!tool)
        return;
    if (options->json && !options->repair)
        execl(tool, tool, command, "--json", "--", options->archive, NULL);
    else
        execl(tool, tool, command, "--", options->archive, NULL);
    hrr_fail_errno(error, "cannot run %s", tool);
    free(tool);
}

static bool replay_all(struct hrr_job *job, struct hrr_error *error)
{
    if (job->run_count > 1)
        hrr_log_info("replaying %zu processes; --process chooses one", job->run_count);
    hrr_watch_prepare();
    return hrr_spawn_prepare(job, error) &&
           (job->options->compare ? hrr_compare_recordings(job, error)
                                  : hrr_passes_make(job, error));
}

static void print_errors(const struct hrr_job *job)
{
    for (size_t i = 0; i < job->run_count; i++) {
        const struct hrr_report_store *store = job->runs[i].report->store;

        for (size_t j = 0; j < store->sections[HRR_SECTION_ERROR].count; j++)
            hrr_log_error("%s", hrr_finding_format(&store->findings[HRR_SECTION_ERROR][j]).text);
    }
}

static bool conclude(const struct hrr_job *job, int *status, struct hrr_error *error)
{
    enum hrr_verdict verdict = hrr_totals_of(job->runs, job->run_count).verdict;

    *status = hrr_verdicts[verdict].exit_status;
    for (size_t i = 0; i < job->run_count; i++)
        hrr_ranges_add_to_findings(&job->runs[i]);
    if (verdict == HRR_VERDICT_ERROR)
        print_errors(job);
    else if (job->options->json)
        return hrr_summary_print_json(job, error);
    else
        hrr_summary_print_text(job);
    return true;
}

static bool replay(struct hrr_job *job, int *status, struct hrr_error *error)
{
    struct hrr_archive *archive = hrr_archive_open(job->options->archive, 0, error);
    bool succeeded = archive && hrr_plan(job, archive, error) && replay_all(job, error) &&
                     conclude(job, status, error);

    hrr_plan_free(job);
    hrr_archive_close(archive);
    return succeeded;
}

static bool cut(const struct hrr_replay_options *options, int *status, struct hrr_error *error)
{
    struct hrr_cutting cutting = {0};
    struct hrr_cutter cutter;
    bool succeeded;

    if (!hrr_cutter_open(&cutter, options, error))
        return false;
    if (options->reduce)
        succeeded = hrr_reduce(&cutter, error);
    else
        succeeded = hrr_cut_as_asked(&cutter, &cutting, error) &&
                    conclude(&cutting.source.job, status, error);
    hrr_trial_close(&cutting.source);
    hrr_drafts_close(&cutter.drafts);
    return succeeded;
}

int main(int argc, char **argv)
{
    struct hrr_replay_options options;
    struct hrr_job job = {.options = &options, .arguments = argv + 1, .start = hrr_seconds()};
    struct hrr_error error;
    int status;

    hrr_cli_survive_file_limit();
    if (hrr_replay_options_parse(&options, argc, argv, false, &status)) {
        bool delegated = options.info || options.repair;

        if (delegated)
            run_archive_tool(&options, &error);
        if (delegated || !(hrr_options_cut(&options) ? cut(&options, &status, &error)
                                                     : replay(&job, &status, &error))) {
            hrr_log_error("%s", error.message);
            status = HRR_EXIT_USAGE;
        }
    }
    hrr_replay_options_free(&options);
    return hrr_cli_finish(status);
}
