/* Passes on to the tools what the software GPU sees inside kernels. */
#pragma once

#include "playback/engine/call.h"

/* Does nothing unless a tool has `gpu_checks`. False without memory. */
bool hrr_inspect_kernels(struct hrr_replay *replay);
