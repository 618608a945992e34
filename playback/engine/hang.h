/* Answers the supervisor's last question to a worker that is taking too long: what is running? */
#pragma once

#include "playback/engine/call.h"

/* Only the software GPU can tell. The code is registered, and no call has been made. */
void hrr_hang_listen(struct hrr_replay *replay);
