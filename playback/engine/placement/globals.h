/* Has ROCr load each code object where its globals get the addresses that the program was told. */
#pragma once

#include "playback/engine/placement/plan.h"

/* Before the runtime is loaded. */
void hrr_globals_start(const struct hrr_address_plan *plan);
