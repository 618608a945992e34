/* --compare: replays another recording beside the user's. */
#pragma once

#include "playback/supervisor/run.h"

/* Takes the place of hrr_passes_make. */
bool hrr_compare_recordings(struct hrr_job *job, struct hrr_error *error);
