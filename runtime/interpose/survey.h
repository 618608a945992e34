/* Looks among the loaded libraries for ways in which work reaches the GPU behind our back. */
#pragma once

#include "runtime/thread.h"

#include <stdatomic.h>

/* Something may have been loaded since the last survey. */
extern atomic_bool hrr_survey_is_due;

/* This thread has loaded a library in a way that binds past us, and we have not yet looked. */
extern HRR_THREAD_LOCAL bool hrr_survey_load_is_unchecked;

/* Only in a process that uses HIP. */
void hrr_survey(void);

static inline void hrr_survey_if_due(void)
{
    if (hrr_survey_is_due)
        hrr_survey();
}

/* A wrapper cannot run after the load, so the thread's next use of the loader stands in. */
void hrr_survey_before_load(bool deep_bound, bool in_new_namespace);
void hrr_survey_after_load(void);

void hrr_survey_at_exit(void);
void hrr_survey_after_fork(void);

void hrr_survey_report_unknown(const char *function);
void hrr_survey_report_second_copy(void);
