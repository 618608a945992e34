/* What can make data differ though neither the program's inputs nor the runtime's answers do. */
#pragma once

#include "playback/supervisor/run.h"

enum hrr_cause {
    HRR_CAUSE_CLOCK,
    HRR_CAUSE_TIMING,
    HRR_CAUSE_UNWRITTEN,
    HRR_CAUSE_ORDER,
    HRR_CAUSE_OTHER_ORDER,
    HRR_CAUSE_RACE,
    HRR_CAUSE_COUNT,
};

/* The variation that shows it, if those before it have shown nothing. */
struct hrr_variation hrr_cause_variation(enum hrr_cause cause);

/* `varies_with_fill` is what a first probe with another fill has shown. */
bool hrr_cause_is_possible(enum hrr_cause cause, const struct hrr_job *job,
                           const struct hrr_witness *witness, bool varies_with_fill);

/* Gives `run` the suspicion that makes its mismatch inconclusive. */
void hrr_cause_report(enum hrr_cause cause, const struct hrr_witness *witness, struct hrr_run *run);

/* The same when a probe was cut short. */
void hrr_cause_report_unknown(const struct hrr_witness *witness, struct hrr_run *run);
