/*
 * Says when mappings may change. hipMemMap and hipMemUnmap wait for the legacy stream and all that
 * block on it, where a kernel may be spinning until a later call. hipMalloc waited for none.
 * Any thread may call these.
 */
#pragma once

#include "common/map.h"
#include "playback/engine/call.h"

#include <pthread.h>

struct hrr_gate {
    pthread_mutex_t lock;
    struct hrr_map blocking; /* the device of each live stream that blocks */
    int captures;
    bool given_up; /* the streams were still busy at the end of the last wait */
};

/* Follows a call: in REBUILD if it destroys a stream, and else once it has succeeded. */
void hrr_gate_follow(struct hrr_gate *gate, const struct hrr_replay_call *call);

/* Whether those streams of the current device are idle, or with `waits`, soon come to be. */
bool hrr_gate_is_open(struct hrr_gate *gate, int device, bool waits);
