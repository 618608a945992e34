/* Turns a fault of the software GPU into a finding. */
#pragma once

#include "playback/engine/launch/running.h"

/* Sets `replay->softgpu`, and if so listens for faults. It needs no runtime yet. */
void hrr_faults_listen(struct hrr_replay *replay);

/* The launch that is running this kernel, as far as that is known. It borrows the name. */
struct hrr_dispatch hrr_fault_identify(struct hrr_replay *replay, const char *kernel);
