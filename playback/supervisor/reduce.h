/* --reduce: drops calls and zeroes data for as long as the same failure stays. */
#pragma once

#include "playback/supervisor/cut.h"

/* Prints what remains. After Ctrl-C it succeeds with the best archive so far, if it has one. */
bool hrr_reduce(struct hrr_cutter *cutter, struct hrr_error *error);
