/* Keeps the regions in step with the calls that make and end memory. Each takes the lock itself. */
#pragma once

#include "runtime/memory/observer.h"

/* On the return of a call that allocated, imported or looked up memory, and succeeded. */
void hrr_observe_allocation(struct hrr_observer *observer, struct hrr_capture_call *call);

void hrr_observe_release_entry(struct hrr_observer *observer, struct hrr_capture_call *call);

/* After the results of the wait that the release implies have been taken. */
void hrr_observe_release_return(struct hrr_observer *observer, const struct hrr_capture_call *call);

/* The device was reset, which ends its memory and its work. */
void hrr_observe_reset(struct hrr_observer *observer, int device);

/*
 * Gives regions to the managed variables that have memory by now, and returns whether there were
 * any. They have no shadow yet.
 */
bool hrr_observe_managed_variables(struct hrr_observer *observer, struct hrr_capture_call *call);
