/* Looks among the loaded libraries for ways in which work reaches the GPU behind our back. */
#pragma once

#include "runtime/thread.h"

#include <stdatomic.h>

/* Something may have been loaded since the last survey. */
extern atomic_bool hrr_survey_is_due;

/*
 * The libraries from this index on came with a load that binds past us; 0 if none is unchecked.
 * Only the loading thread knows when its load is over, but it may never come back. So until the
 * next load, every other thread checks the latest one too.
 */
extern HRR_THREAD_LOCAL size_t hrr_survey_own_load;
extern _Atomic size_t hrr_survey_latest_load;

/* Only in a process that uses HIP. */
void hrr_survey(void);

static inline void hrr_survey_if_due(void)
{
    if (hrr_survey_is_due)
        hrr_survey();
}

/* A wrapper cannot run after the load, so the next use of the loader stands in. */
void hrr_survey_before_load(bool deep_bound, bool in_new_namespace);
void hrr_survey_after_load(void);

void hrr_survey_at_exit(void);
void hrr_survey_after_fork(void);

void hrr_survey_report_unknown(const char *function);
void hrr_survey_report_second_copy(void);
