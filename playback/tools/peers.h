/* For a trim of one rank: follows the memory that it shares, and uploads what has changed there. */
#pragma once

#include "playback/tools/gpu_access.h"

/* A zeroed one knows no memory. It takes no lock. */
struct hrr_peers {
    struct hrr_range_map shared; /* by recorded address: its bytes as last supplied, or NULL */
};

/* In COMPARE, for every call. False without memory. */
bool hrr_peers_follow(struct hrr_peers *peers, const struct hrr_replay_call *call);

/* Waits for the call's device, and writes the uploads that must come before the call. */
bool hrr_peers_supply(struct hrr_peers *peers, struct hrr_script *script,
                      const struct hrr_replay_call *call, struct hrr_error *error);
