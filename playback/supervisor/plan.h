/* Chooses the processes to replay, and checks the options against them. */
#pragma once

#include "playback/supervisor/run.h"

/* Fills `job->runs`. Those that it opened are to be closed even if it fails. */
bool hrr_plan(struct hrr_job *job, const struct hrr_archive *archive, struct hrr_error *error);

/* Closes the job's runs, also those of a plan that failed. */
void hrr_plan_free(struct hrr_job *job);
