/* Starting workers. */
#pragma once

#include "playback/supervisor/run.h"

/* Decides between the real GPU and the software one, and prepares the environment for that. */
bool hrr_spawn_prepare(struct hrr_job *job, struct hrr_error *error);

bool hrr_spawn(const struct hrr_job *job, struct hrr_run *run, struct hrr_error *error);
