/* Decides which bytes of host memory each call carries. It takes no lock. */
#pragma once

#include "runtime/memory/kept.h"

struct hrr_host {
    struct hrr_regions regions;
    struct hrr_timeline timeline;
    struct hrr_pending_list pending[HRR_PENDING_KINDS];
    struct hrr_kept kept;
    uint64_t kernels; /* that have been queued while the host was not quiet */
};

bool hrr_host_has_pending(const struct hrr_host *host);

/* Whether calls that name no host memory can be ignored. */
bool hrr_host_is_quiet(const struct hrr_host *host);

/* On entry: attaches what has changed under queued work. A `thorough` look reads more. */
void hrr_host_watch(struct hrr_host *host, struct hrr_capture_call *call, bool thorough);

/*
 * On entry: attaches what the call's work will read, and lists that work as the call's own.
 * `lasting` work may go on after the call.
 */
void hrr_host_begin(struct hrr_host *host, struct hrr_capture_call *call, const struct hrr_use *use,
                    bool lasting);

/* On return: the call's kernel may be writing the exposed regions that have no shadow yet. */
void hrr_host_adopt(struct hrr_host *host, struct hrr_capture_call *call);

/* On return: the call's work is queued. Its ticket is added to `horizon`. */
void hrr_host_queue(struct hrr_host *host, const struct hrr_capture_call *call,
                    struct hrr_stream_name stream, struct hrr_horizon *horizon);

/* On return: the call queued nothing after all. */
void hrr_host_cancel(struct hrr_host *host, const struct hrr_capture_call *call);

/* On return: the work behind `horizon` has finished. Attaches its results. */
void hrr_host_finish(struct hrr_host *host, struct hrr_capture_call *call,
                     const struct hrr_horizon *horizon);

/* The last look at a region that is about to go, or at all of them. It attaches nothing. */
void hrr_host_conclude(struct hrr_host *host, const struct hrr_region *region);
void hrr_host_conclude_all(struct hrr_host *host);

/* Takes a region out, with the work that waits on it, and hands it to the caller. */
void hrr_host_detach(struct hrr_host *host, struct hrr_region *region);

/* Takes over a region from malloc. It replaces those that it overlaps. */
void hrr_host_add(struct hrr_host *host, struct hrr_region *region);

/* The device was reset, which ends its memory and its work. */
void hrr_host_reset(struct hrr_host *host, int device);
