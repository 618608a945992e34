/* What must be said before the first call: that this machine cannot replay it, or how it differs.
 */
#pragma once

#include "playback/engine/call.h"

/* False if the report now holds a refusal that ends the replay. */
bool hrr_preflight(struct hrr_replay *replay);
