/* The calls that queue work or wait for it. Each function takes the lock itself. */
#pragma once

#include "runtime/memory/observer.h"

/* On entry: attaches what the work will read. It leaves an observation if the return matters. */
void hrr_observe_work(struct hrr_observer *observer, struct hrr_capture_call *call);

/* On the return of any call that has entered the model: attaches the results that it has shown. */
void hrr_observe_outcome(struct hrr_observer *observer, struct hrr_capture_call *call);

/* A copy has succeeded, so attaches the uploads that seemed to have no room. */
void hrr_observe_late_uploads(struct hrr_observer *observer, struct hrr_capture_call *call);

/* A launch has made managed variables come to exist, and may be writing them. */
void hrr_observe_late_variables(struct hrr_observer *observer, struct hrr_capture_call *call);

/* Note the stream and the arguments of a legacy launch, which earlier calls give. */
void hrr_observe_configuration(const struct hrr_capture_call *call);
void hrr_observe_argument(struct hrr_observer *observer, struct hrr_capture_call *call,
                          const void *data, size_t size);
