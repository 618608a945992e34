/*
 * Decides how often each process is replayed, and makes those passes.
 *
 * A plain replay that finds nothing takes one. A pass may ask for another. Options that alter or
 * examine the replay also get quiet, plain passes: first, if kernels reach host memory, since only
 * the recorded work can show who wrote it, or print what the archive lacks; and otherwise
 * afterwards, if that can settle a suspicion.
 */
#pragma once

#include "playback/supervisor/run.h"

/* Leaves in each of the job's runs the pass that is to be reported. */
bool hrr_passes_make(struct hrr_job *job, struct hrr_error *error);
