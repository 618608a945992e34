/* Turns a fault of the software GPU into a finding. */
#pragma once

#include "playback/engine/call.h"

/* Sets `replay->softgpu`, and if so listens for faults. It needs no runtime yet. */
void hrr_faults_listen(struct hrr_replay *replay);
