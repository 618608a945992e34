/*
 * What one worker has found. A report lives in memory that the worker shares with the supervisor,
 * and each addition is whole once its function returns. So nothing is lost if the worker aborts,
 * hangs or is killed. Any thread may add to it, the software GPU's included.
 */
#pragma once

#include "common/error.h"
#include "playback/finding.h"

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

/* One kernel's row of --timing. The summary sorts the rows, and works out their shares. */
struct hrr_timing {
    const char *kernel; /* as it is to be shown */
    uint64_t count;
    double total_ms;
    double median_ms;
};

void hrr_report_timing(struct hrr_report *report, const struct hrr_timing *timing);

/* Ends the replay before its next call. Findings of some sections do this by themselves. */
void hrr_report_stop(struct hrr_report *report);
bool hrr_report_stopped(const struct hrr_report *report);
