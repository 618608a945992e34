#include "playback/supervisor/causes.h"

#include <stdio.h>

#define THIRD_FILL 0x39

struct hrr_variation hrr_cause_variation(enum hrr_cause cause)
{
    static const struct hrr_variation variations[HRR_CAUSE_COUNT] = {
        [HRR_CAUSE_CLOCK] = {.speeds_clock = true}, [HRR_CAUSE_UNWRITTEN] = {.fill = THIRD_FILL},
        [HRR_CAUSE_ORDER] = {.reorder = 1},         [HRR_CAUSE_OTHER_ORDER] = {.reorder = 2},
        [HRR_CAUSE_RACE] = {.seeks_races = true},
    };

    return variations[cause];
}

bool hrr_cause_is_possible(enum hrr_cause cause, const struct hrr_job *job,
                           const struct hrr_witness *witness, bool varies_with_fill)
{
    switch (cause) {
    case HRR_CAUSE_CLOCK:
        return *witness->with_clock;
    case HRR_CAUSE_ORDER:
        return job->softgpu;
    case HRR_CAUSE_OTHER_ORDER:
        return *witness->with_atomics;
    case HRR_CAUSE_RACE:
        return witness->had_parallel_work;
    default:
        return varies_with_fill;
    }
}

static void suspect(const struct hrr_witness *witness, struct hrr_run *run, const char *text)
{
    hrr_report_add(run->report,
                   &(struct hrr_finding){HRR_SECTION_SUSPECT, witness->index, .text = text});
}

void hrr_cause_report(enum hrr_cause cause, const struct hrr_witness *witness, struct hrr_run *run)
{
    char text[HRR_WITNESS_NAMES + 256];

    if (cause == HRR_CAUSE_CLOCK)
        snprintf(text, sizeof text,
                 "the data that differs changes with the clock, which %s reads: to check the rest, "
                 "record the program with its timing turned off",
                 witness->with_clock);
    else if (cause == HRR_CAUSE_UNWRITTEN)
        snprintf(text, sizeof text,
                 "the data that differs depends on device memory that nothing wrote: "
                 "--check-uninitialized looks for the kernel that reads it");
    else if (cause == HRR_CAUSE_TIMING)
        snprintf(text, sizeof text,
                 "the data that differs also changes from one replay to the next, as after a race, "
                 "atomics%s%s or a clock: use --tolerance if it is only rounding",
                 *witness->with_atomics ? " in " : "", witness->with_atomics);
    else if (cause == HRR_CAUSE_RACE)
        snprintf(text, sizeof text,
                 "the data that differs may depend on timing, so order this work with an event and "
                 "record again, or use --tolerance for a sum: %s",
                 witness->race);
    else if (*witness->with_atomics)
        snprintf(text, sizeof text,
                 "the data that differs changes with the order of the atomics in %s: use "
                 "--tolerance for a sum, or record the program on the software GPU, whose order "
                 "repeats",
                 witness->with_atomics);
    else
        snprintf(text, sizeof text,
                 "the data that differs changes with the order of workgroups and waves, so a "
                 "kernel has a race: --check-races looks for it");
    suspect(witness, run, text);
}

void hrr_cause_report_unknown(const struct hrr_witness *witness, struct hrr_run *run)
{
    suspect(witness, run,
            "a second replay, which was to show whether the same data differs each time, did not "
            "finish: replay with no time limit, or record the program with --fill");
}
