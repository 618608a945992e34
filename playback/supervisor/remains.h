/* Lists the program's own bytes in a reduced archive, for its user to judge before sending it. */
#pragma once

#include "playback/supervisor/trial.h"

bool hrr_remains_print(const char *path, uint64_t size, const struct hrr_trial_outcome *outcome,
                       bool as_json, struct hrr_error *error);
