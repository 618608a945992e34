/* The calls that queue work, order it or wait for it. Each function takes the lock itself. */
#pragma once

#include "runtime/memory/observer.h"

/* On entry. These leave the call an observation if its return matters. */
void hrr_observe_work(struct hrr_observer *observer, struct hrr_capture_call *call);
void hrr_observe_ordering(struct hrr_observer *observer, struct hrr_capture_call *call);

/* On the return of any call that has an observation. */
void hrr_observe_outcome(struct hrr_observer *observer, struct hrr_capture_call *call,
                         struct hrr_observation *observation);

/* A launch has made managed variables come to exist, and may be writing them. */
void hrr_observe_late_variables(struct hrr_observer *observer, struct hrr_capture_call *call);

/* Notes the stream and the arguments of a legacy launch, which earlier calls give. */
void hrr_observe_configuration(const struct hrr_capture_call *call);
void hrr_observe_argument(struct hrr_observer *observer, struct hrr_capture_call *call,
                          const void *data, size_t size);
