/* Tells, in each finding about a call, which roctx ranges that call lay in. */
#pragma once

#include "playback/supervisor/run.h"

/* The report is sealed. */
void hrr_ranges_add_to_findings(const struct hrr_run *run);
