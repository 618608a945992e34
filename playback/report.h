/*
 * What one worker has found. A report lives in memory that the worker shares with the supervisor,
 * and each addition is whole once its function returns. So nothing is lost if the worker aborts,
 * hangs or is killed. Any thread may add to it, the software GPU's included.
 */
#pragma once

#include "common/error.h"
#include "playback/finding.h"
#include "playback/pass.h"

struct hrr_report;

/*
 * A finding with the section, function and text of an earlier one only adds to that one's count.
 * A section that is full keeps counting. Returns true for the first of its kind.
 */
bool hrr_report_add(struct hrr_report *report, const struct hrr_finding *finding);

/* Adds a finding that belongs to no call. */
void hrr_report_note(struct hrr_report *report, enum hrr_section section, const char *format, ...)
    HRR_PRINTF(3, 4);

/* Counts one comparison of data. Add a HRR_SECTION_MISMATCH for one that failed. */
void hrr_report_check(struct hrr_report *report, bool passed, uint64_t bytes);

/* Counts bytes that replay wrote as the CPU's while the GPU was busy, and so did not check. */
void hrr_report_supplied(struct hrr_report *report, uint64_t bytes);

const struct hrr_pass *hrr_report_pass(const struct hrr_report *report);

/*
 * Has the supervisor discard all that this pass finds, even a fault, and make another, which can
 * learn from this one through playback/history.h. The pass goes on unless it is stopped.
 */
void hrr_report_ask_again(struct hrr_report *report);

/* One kernel's row of --timing. The summary sorts the rows, and works out their shares. */
struct hrr_timing {
    const char *kernel; /* as it is to be shown */
    const char *range;  /* the innermost roctx range of these launches, or "" */
    uint64_t count;
    double total_ms;
    double median_ms;
};

void hrr_report_timing(struct hrr_report *report, const struct hrr_timing *timing);

/* Ends the replay before its next call. Findings of some sections do this by themselves. */
void hrr_report_stop(struct hrr_report *report);
bool hrr_report_stopped(const struct hrr_report *report);
