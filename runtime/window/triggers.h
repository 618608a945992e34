/* Whether the moments that --from and --until name have come. Any thread may ask. */
#pragma once

#include "runtime/call.h"

enum hrr_trigger {
    HRR_TRIGGER_FROM,
    HRR_TRIGGER_UNTIL,
};

void hrr_triggers_start(void);

/* On the entry of a call that is not local, after it has been asked about. */
void hrr_triggers_follow(const struct hrr_capture_call *call);

/* A roctx range has begun or ended. */
void hrr_triggers_follow_range(const char *name, bool has_begun);

/* `launches` have been made, and `is_launch` says that the next is about to be. */
bool hrr_trigger_has_fired(enum hrr_trigger trigger, uint64_t launches, bool is_launch);
