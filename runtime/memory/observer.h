/* The state that the files of runtime/memory/ share. */
#pragma once

#include "model/model.h"
#include "runtime/memory/transfers.h"

struct hrr_observer {
    /* Guards the rest. It is never held while the runtime runs, since that may block. */
    struct hrr_lock lock;
    struct hrr_model model;
    struct hrr_shadows shadows;
    struct hrr_transfer_state transfers;
    struct hrr_clock reaching;      /* the queued work that may touch watched memory at will */
    size_t entering;                /* calls under way that will add to that */
    struct hrr_callback *callbacks; /* that have yet to run, newest first */
    uint64_t last_callback;
    struct hrr_map managed; /* the ids of the managed variables that have regions */
    /* These let most calls pass with no lock. */
    atomic_bool active;            /* launches, events and waits matter */
    atomic_size_t managed_settled; /* every managed variable before this one has been dealt with */
};

/* What one call keeps from its entry to its return. */
struct hrr_capture_observation {
    struct hrr_operation operation; /* first, so that the model's `keep` finds the rest */
    struct hrr_use use;
    struct hrr_new_transfers transfers;
    struct hrr_region *released;
    struct hrr_callback *callback;
    bool has_entered; /* the model */
    bool holds_lock;
    bool reaches;
};

void hrr_observer_lock(struct hrr_observer *observer);
void hrr_observer_unlock(struct hrr_observer *observer);

static inline bool hrr_observer_is_active(const struct hrr_observer *observer)
{
    return atomic_load_explicit(&observer->active, memory_order_acquire);
}

/* The call's observation, made if need be. NULL without memory. */
struct hrr_capture_observation *hrr_observation_of(struct hrr_capture_call *call);

/* Reads the call's operation, as on entry or, once it has returned, as on return. */
void hrr_observation_read(struct hrr_capture_observation *observation,
                          const struct hrr_capture_call *call);

/*
 * Enters the model. It takes the lock, which is kept until the entry is committed: another thread
 * that finds bytes already taken, or work already queued, must come later in the archive's order.
 */
void hrr_observation_enter(struct hrr_observer *observer,
                           struct hrr_capture_observation *observation);

/* What the calling thread has configured. */
struct hrr_caller *hrr_this_caller(void);
