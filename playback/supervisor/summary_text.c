#include "archive/notes.h"
#include "common/cli.h"
#include "common/escape.h"
#include "common/number.h"
#include "model/api/version.h"
#include "playback/supervisor/summary.h"
#include "playback/supervisor/verdict.h"

#include "common/demangle/demangle.h"
#include <inttypes.h>
#include <string.h>

/* The rest are in the JSON. */
enum {
    FINDINGS_SHOWN = 10
};

static void print_count(uint64_t count, const char *one, const char *many)
{
    printf("%s %s", hrr_number_format(count).text, count == 1 ? one : many);
}

static void print_checks(const struct hrr_totals *totals)
{
    if (totals->checks_passed + totals->checks_failed == 0) {
        fputs("no data checked", stdout);
        return;
    }
    print_count(totals->checks_passed, "check passed, ", "checks passed, ");
    if (totals->checks_failed > 0)
        print_count(totals->checks_failed, "failed, ", "failed, ");
    print_count(totals->checked_bytes, "byte checked", "bytes checked");
}

static void print_verdict(const struct hrr_totals *totals)
{
    const struct hrr_verdict_facts *verdict = &hrr_verdicts[totals->verdict];

    if (hrr_cli_use_colour(stdout))
        printf("\033[1;%dm%s\033[0m: ", verdict->exit_status == 0 ? 32 : 31, verdict->name);
    else
        printf("%s: ", verdict->name);
    if (totals->calls < totals->recorded_calls)
        printf("%s of ", hrr_number_format(totals->calls).text);
    print_count(totals->recorded_calls, "call, ", "calls, ");
    print_count(totals->launches, "launch, ", "launches, ");
    print_checks(totals);
    if (totals->supplied_bytes > 0) {
        fputs(", ", stdout);
        print_count(totals->supplied_bytes, "byte", "bytes");
        fputs(" supplied while the GPU was busy", stdout);
    }
    putchar('\n');
}

static void print_section(const struct hrr_report_store *store, size_t section)
{
    size_t count = store->sections[section].count;
    size_t shown = count < FINDINGS_SHOWN ? count : FINDINGS_SHOWN;
    uint64_t hidden = count - shown + store->sections[section].omitted;

    for (size_t i = 0; i < shown; i++) {
        printf("  %s: ", hrr_sections[section].label);
        hrr_print_escaped(stdout, hrr_finding_format(&store->findings[section][i]).text);
        putchar('\n');
    }
    if (hidden > 0)
        printf("  %s: and %s more\n", hrr_sections[section].label, hrr_number_format(hidden).text);
}

static void print_timings(const struct hrr_run *run)
{
    const struct hrr_report_store *store = run->report->store;
    double sum = hrr_timings_sort(run);

    if (store->timing_count > 0)
        printf("  %10s %12s %12s %7s  kernel\n", "count", "total ms", "median ms", "share");
    for (size_t i = 0; i < store->timing_count; i++) {
        const struct hrr_stored_timing *row = &store->timings[i];

        printf("  %10" PRIu64 " %12.3f %12.3f %6.1f%%  ", row->count, row->total_ms, row->median_ms,
               sum > 0 ? 100 * row->total_ms / sum : 0);
        hrr_print_escaped(stdout, hrr_name_shorten(row->kernel).text);
        fputs(*row->range ? ", in " : "", stdout);
        hrr_print_escaped(stdout, row->range);
        putchar('\n');
    }
}

static void print_run(const struct hrr_run *run)
{
    const struct hrr_report_store *store = run->report->store;
    const struct hrr_value *note = hrr_note_next(run->process, "process", NULL);

    hrr_print_escaped(stdout, hrr_value_text(hrr_value_find(note, "program"), "a program"));
    printf(", process %" PRIu32, hrr_process_info(run->process)->pid);
    if (hrr_value_find(note, "rank"))
        printf(", rank %" PRIu64, hrr_note_number(note, "rank"));
    if (*store->device) {
        printf(", on HIP %s and ", hrr_version_name(store->runtime_version).text);
        hrr_print_escaped(stdout, store->device);
    }
    putchar('\n');
    for (size_t section = 0; section < HRR_SECTION_COUNT; section++)
        print_section(store, section);
    print_timings(run);
}

static bool has_detail(const struct hrr_stored_finding *finding, const char *key)
{
    for (size_t i = 0; i < finding->detail_count; i++) {
        if (strcmp(finding->details[i].key, key) == 0 && *finding->details[i].text)
            return true;
    }
    return false;
}

static const char *step_after_fault(const struct hrr_job *job)
{
    for (size_t i = 0; i < job->run_count; i++) {
        const struct hrr_report_store *store = job->runs[i].report->store;
        const struct hrr_stored_finding *first = store->findings[HRR_SECTION_FAULT];

        if (store->sections[HRR_SECTION_FAULT].count > 0 && has_detail(first, "instruction") &&
            !has_detail(first, "source"))
            return "for the source line, compile with -g and record with --keep-debug-info";
    }
    return job->softgpu ? "to keep only what this fault needs, add --reduce -o small.hrr"
                        : "for the kernel and the instruction, replay with --check-memory";
}

/* NULL if the findings say it, or if the options show that the user has already chosen a step. */
static const char *next_step(const struct hrr_job *job, enum hrr_verdict verdict)
{
    const struct hrr_replay_options *options = job->options;

    if (hrr_options_cut(options) || options->alters)
        return NULL;
    if (verdict == HRR_VERDICT_FAULTED)
        return step_after_fault(job);
    if (verdict == HRR_VERDICT_TIMED_OUT)
        return "if it is only slow, raise the limit; to keep only what hangs, add --reduce -o "
               "small.hrr";
    if (options->examines)
        return NULL;
    switch (verdict) {
    case HRR_VERDICT_UNCHECKED:
        return "to look for a bug, add a check such as --check-memory; to compare results, record "
               "a run that copies them to the host";
    case HRR_VERDICT_REPRODUCED:
        return "to look for a bug, add --check-memory, --check-races, --check-uninitialized or "
               "--find-nan";
    case HRR_VERDICT_REFUSED:
        return options->continue_on_error ? NULL
                                          : "to skip a refused call, add --continue-on-error";
    case HRR_VERDICT_DIVERGED:
        return job->softgpu ? "for the first kernel that differs, compare --hash-launches here and "
                              "where it was recorded"
                            : "rule out a race with --check-races; then compare --hash-launches "
                              "here and where it was recorded";
    default:
        return NULL;
    }
}

void hrr_summary_print_text(const struct hrr_job *job)
{
    struct hrr_totals totals;

    for (size_t i = 0; i < job->run_count; i++) {
        print_run(&job->runs[i]);
        if (job->run_count > 1) {
            totals = hrr_totals_of(&job->runs[i], 1);
            fputs("  ", stdout);
            print_verdict(&totals);
        }
    }
    totals = hrr_totals_of(job->runs, job->run_count);

    const char *step = next_step(job, totals.verdict);
    if (step)
        printf("next: %s\n", step);
    print_verdict(&totals);
}
