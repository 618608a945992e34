/* The state that the files of runtime/memory/ share. */
#pragma once

#include "runtime/memory/graphs.h"
#include "runtime/memory/host.h"

struct hrr_observer {
    /* Guards the rest. It is never held while the runtime runs, since that may block. */
    struct hrr_lock lock;
    struct hrr_host host;
    struct hrr_graph_uses graphs;
    struct hrr_map managed; /* the ids of the managed variables that have regions */
    /* These let most calls pass with no lock. */
    atomic_bool active; /* the host is not quiet */
    atomic_int captures;
    atomic_size_t managed_settled; /* every managed variable before this one has been dealt with */
};

/* What one call keeps from its entry to its return. */
struct hrr_observation {
    struct hrr_use use;
    struct hrr_horizon horizon; /* the work that the call waits for, or that its own follows */
    struct hrr_stream_name stream;
    struct hrr_region *released;
    uint64_t newest_node; /* of the capture, on entry */
    bool holds_lock;
    bool queues;   /* it puts work, or a wait for an event, on `stream` */
    bool waits;    /* once it has succeeded, `horizon` and its own work have finished */
    bool captured; /* its stream is building a graph */
};

void hrr_observer_lock(struct hrr_observer *observer);
void hrr_observer_unlock(struct hrr_observer *observer);

/* The call's observation, made if need be. NULL without memory. */
struct hrr_observation *hrr_observation_of(struct hrr_capture_call *call);

/* The value of the parameter or field with `role`, or `otherwise`. */
uint64_t hrr_observed_value(const struct hrr_capture_call *call, unsigned role, uint64_t otherwise);

/* Finds the stream that a call names. If it names none, that is the default one. */
bool hrr_observed_stream(const struct hrr_capture_call *call, struct hrr_stream_name *stream);

/* Whether a stream is being captured. If so, and unless it is NULL, `node` gets the newest, or 0.
 */
bool hrr_observed_capture(const struct hrr_observer *observer, struct hrr_stream_name stream,
                          uint64_t *node);
