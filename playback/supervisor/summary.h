/* What hrr-replay prints on stdout at the end. */
#pragma once

#include "playback/supervisor/run.h"

void hrr_summary_print_text(const struct hrr_job *job);
bool hrr_summary_print_json(const struct hrr_job *job, struct hrr_error *error);
