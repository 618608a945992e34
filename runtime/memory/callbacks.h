/*
 * What a stream's host callback finds in pinned memory, and what it leaves there, as a `callback`
 * note. With that, --stub-callbacks can stand in for it. Each function needs the lock.
 */
#pragma once

#include "runtime/memory/observer.h"

/* On entry: puts a function of ours among the arguments, which calls the program's. */
void hrr_callbacks_wrap(struct hrr_observer *observer, struct hrr_capture_call *call);

/* On the return of any call. */
void hrr_callbacks_queue(const struct hrr_capture_observation *observation);

/* On entry: if the upload stands behind a callback, which may fill its source, leaves it to that.
 */
bool hrr_callbacks_take_upload(struct hrr_observer *observer, const struct hrr_capture_call *call,
                               const struct hrr_transfer *upload);
