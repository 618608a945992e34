/*
 * What one worker has found. A report lives in memory that the worker shares with the supervisor,
 * and each addition is whole once its function returns. So nothing is lost if the worker aborts,
 * hangs or is killed. Any thread may add to it, the software GPU's included.
 */
#pragma once

#include "common/error.h"
#include "playback/position.h"

#include <stddef.h>
#include <stdint.h>

struct hrr_report;

/* To add a section, add a constant here and a row to the table in supervisor/verdict.c. */
enum hrr_section {
    HRR_SECTION_ERROR,      /* replay itself could not go on. Exit status 2; replay stops */
    HRR_SECTION_FAULT,      /* `faulted`; replay stops */
    HRR_SECTION_TIMEOUT,    /* `timed_out`; only the supervisor adds these */
    HRR_SECTION_MISMATCH,   /* different data: `diverged` */
    HRR_SECTION_DIVERGENCE, /* a different result or output: `diverged` */
    HRR_SECTION_REFUSAL,    /* `refused`; replay stops unless told to continue */
    HRR_SECTION_UNRESOLVED, /* a pointer that resolved nowhere: `inconclusive` */
    HRR_SECTION_UNSEEN,     /* calls went unseen or were skipped unclassified: `inconclusive` */
    HRR_SECTION_CAVEAT,     /* weakens the verdict, and does not change it */
    HRR_SECTION_NOTE,       /* worth knowing, and no weakness */
    HRR_SECTION_COUNT,
};

/* A fact for programs to read: a key of the finding's JSON object. */
struct hrr_detail {
    const char *key;
    const char *text; /* or NULL, for `number` */
    uint64_t number;
};

/* Strings are copied, and cut short if long. They may come from the archive unescaped. */
struct hrr_finding {
    enum hrr_section section;
    uint64_t index;   /* of the call, or HRR_NO_CALL */
    uint64_t node;    /* of the graph that the call launched, or HRR_NO_NODE */
    const char *api;  /* or NULL */
    const char *text; /* a sentence for people, without the index and function */
    const struct hrr_detail *details;
    size_t detail_count;
};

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
