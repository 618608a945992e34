#include "playback/supervisor/verdict.h"

#include "common/cli.h"
#include "common/number.h"

#include <stdlib.h>

const struct hrr_verdict_facts hrr_verdicts[] = {
    [HRR_VERDICT_UNCHECKED] = {"unchecked", 0},
    [HRR_VERDICT_REPRODUCED] = {"reproduced", 0},
    [HRR_VERDICT_INCONCLUSIVE] = {"inconclusive", 4},
    [HRR_VERDICT_REFUSED] = {"refused", 3},
    [HRR_VERDICT_DIVERGED] = {"diverged", 1},
    [HRR_VERDICT_TIMED_OUT] = {"timed_out", 124},
    [HRR_VERDICT_FAULTED] = {"faulted", 1},
    [HRR_VERDICT_ERROR] = {"error", HRR_EXIT_USAGE},
};

const struct hrr_section_facts hrr_sections[HRR_SECTION_COUNT] = {
    [HRR_SECTION_ERROR] = {"error", NULL, false, HRR_VERDICT_ERROR},
    [HRR_SECTION_FAULT] = {"fault", "faults", false, HRR_VERDICT_FAULTED},
    [HRR_SECTION_TIMEOUT] = {"timeout", "timeouts", false, HRR_VERDICT_TIMED_OUT},
    [HRR_SECTION_MISMATCH] = {"mismatch", "mismatches", false, HRR_VERDICT_DIVERGED},
    [HRR_SECTION_DIVERGENCE] = {"divergence", "divergences", false, HRR_VERDICT_DIVERGED},
    [HRR_SECTION_REFUSAL] = {"refused", "refused", false, HRR_VERDICT_REFUSED},
    [HRR_SECTION_UNRESOLVED] = {"unresolved", "unresolved", true, HRR_VERDICT_INCONCLUSIVE},
    [HRR_SECTION_UNSEEN] = {"unseen", "unseen", true, HRR_VERDICT_INCONCLUSIVE},
    [HRR_SECTION_DOUBT] = {"doubt", "doubts", true, HRR_VERDICT_INCONCLUSIVE},
    [HRR_SECTION_CAVEAT] = {"caveat", NULL, true, HRR_VERDICT_UNCHECKED},
    [HRR_SECTION_SUSPECT] = {"caveat", NULL, true, HRR_VERDICT_UNCHECKED},
    [HRR_SECTION_NOTE] = {"note", "notes", false, HRR_VERDICT_UNCHECKED},
};

static void worsen(struct hrr_totals *totals, const struct hrr_run *run, enum hrr_verdict verdict)
{
    if (verdict == HRR_VERDICT_DIVERGED && run->is_excused)
        verdict = HRR_VERDICT_INCONCLUSIVE;
    if (verdict > totals->verdict)
        totals->verdict = verdict;
}

struct hrr_totals hrr_totals_of(const struct hrr_run *runs, size_t count)
{
    struct hrr_totals totals = {.verdict = HRR_VERDICT_UNCHECKED};

    for (size_t i = 0; i < count; i++) {
        const struct hrr_report_store *store = runs[i].report->store;

        totals.calls += store->progress.calls;
        totals.recorded_calls += runs[i].recorded_calls;
        totals.launches += store->progress.launches;
        totals.checks_passed += store->checks_passed;
        totals.checks_failed += store->checks_failed;
        totals.checked_bytes += store->checked_bytes;
        totals.supplied_bytes += store->supplied_bytes;
        for (size_t section = 0; section < HRR_SECTION_COUNT; section++) {
            if (store->sections[section].count > 0)
                worsen(&totals, &runs[i], hrr_sections[section].verdict);
        }
        if (store->checks_passed > 0)
            worsen(&totals, &runs[i], HRR_VERDICT_REPRODUCED);
        if (store->checks_failed > 0)
            worsen(&totals, &runs[i], HRR_VERDICT_DIVERGED);
    }
    return totals;
}

struct hrr_finding_text hrr_finding_format(const struct hrr_stored_finding *finding)
{
    struct hrr_position_text position = hrr_position_format(finding->index, finding->node);
    struct hrr_finding_text shown;
    char repeats[48] = "";
    char place[176] = "";

    if (finding->index != HRR_NO_CALL && *finding->api)
        snprintf(place, sizeof place, "%s (%s): ", position.text, finding->api);
    else if (finding->index != HRR_NO_CALL || *finding->api)
        snprintf(place, sizeof place, "%s: ", *finding->api ? finding->api : position.text);
    if (finding->repeats > 1 && finding->index != HRR_NO_CALL)
        snprintf(repeats, sizeof repeats, " (%s times)", hrr_number_format(finding->repeats).text);
    snprintf(shown.text, sizeof shown.text, "%s%s%s", place, finding->text, repeats);
    return shown;
}

static int by_total(const void *first, const void *second)
{
    double first_ms = ((const struct hrr_stored_timing *)first)->total_ms;
    double second_ms = ((const struct hrr_stored_timing *)second)->total_ms;

    return (first_ms < second_ms) - (first_ms > second_ms);
}

double hrr_timings_sort(const struct hrr_run *run)
{
    struct hrr_report_store *store = run->report->store;
    double sum = 0;

    qsort(store->timings, store->timing_count, sizeof store->timings[0], by_total);
    for (size_t i = 0; i < store->timing_count; i++)
        sum += store->timings[i].total_ms;
    return sum;
}
