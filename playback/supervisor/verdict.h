/* What the findings add up to. */
#pragma once

#include "playback/supervisor/run.h"

/* From best to worst. The worst of any finding or process stands. */
enum hrr_verdict {
    HRR_VERDICT_UNCHECKED,
    HRR_VERDICT_REPRODUCED,
    HRR_VERDICT_INCONCLUSIVE,
    HRR_VERDICT_REFUSED,
    HRR_VERDICT_DIVERGED,
    HRR_VERDICT_TIMED_OUT,
    HRR_VERDICT_FAULTED,
    HRR_VERDICT_ERROR,
};

struct hrr_verdict_facts {
    const char *name;
    int exit_status;
};

struct hrr_section_facts {
    const char *label; /* in the summary */
    const char *key;   /* in JSON; NULL if it only appears among the caveats */
    bool is_caveat;
    enum hrr_verdict verdict;
};

extern const struct hrr_verdict_facts hrr_verdicts[];
extern const struct hrr_section_facts hrr_sections[HRR_SECTION_COUNT];

struct hrr_totals {
    enum hrr_verdict verdict;
    uint64_t calls;
    uint64_t recorded_calls;
    uint64_t launches;
    uint64_t checks_passed;
    uint64_t checks_failed;
    uint64_t checked_bytes;
    uint64_t supplied_bytes;
};

struct hrr_totals hrr_totals_of(const struct hrr_run *runs, size_t count);

/* "call 12 (hipFree): TEXT (3 times)". It is not escaped. */
struct hrr_finding_text {
    char text[sizeof(((struct hrr_stored_finding *)0)->text) + 256];
};

struct hrr_finding_text hrr_finding_format(const struct hrr_stored_finding *finding);

/* Sorts a run's timings by their total, largest first, and returns their sum. */
double hrr_timings_sort(const struct hrr_run *run);
