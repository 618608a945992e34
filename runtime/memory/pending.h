/* Queued work that touches host memory, until the program has waited for it. It takes no lock. */
#pragma once

#include "common/hash.h"
#include "runtime/memory/timeline.h"
#include "runtime/memory/use.h"

enum hrr_pending_kind {
    HRR_PENDING_REACH, /* may read and write the region that starts where its box does */
    HRR_PENDING_UPLOAD,
    HRR_PENDING_DOWNLOAD,
    HRR_PENDING_KERNEL, /* may follow a pointer that an earlier one kept. Its box means nothing */
    HRR_PENDING_KINDS,
};

struct hrr_pending {
    struct hrr_transfer transfer;
    struct hrr_hash hash; /* of an upload, as last attached */
    /* The call that is queueing it. Once that has returned: NULL, and there is a ticket. */
    const struct hrr_capture_call *owner;
    struct hrr_old_ticket ticket;
    uint64_t stream;
};

/*
 * Work of one kind, oldest first. A zeroed list is empty. A program may queue thousands of copies
 * before it waits, so only a wait may look at them all.
 */
struct hrr_pending_list {
    struct hrr_pending *items;
    size_t count;
    size_t capacity;
    size_t owned; /* items that still have an owner */
    /* Holds every item's addresses, and those of `stale` items that have gone. */
    struct hrr_range_map cover;
    size_t stale;
};

/* The item must have an owner. */
bool hrr_pending_add(struct hrr_pending_list *list, const struct hrr_pending *item);

/* The index from which all the items that have an owner are found. */
size_t hrr_pending_first_owned(const struct hrr_pending_list *list);

/* Gives a ticket to the items of a call that has returned. Returns whether there were any. */
bool hrr_pending_queue(struct hrr_pending_list *list, const struct hrr_capture_call *owner,
                       struct hrr_old_ticket ticket, uint64_t stream);

/* Removes the items from index `first` on for which `takes` returns true. */
typedef bool hrr_pending_taker(const struct hrr_pending *item, void *context);
void hrr_pending_take(struct hrr_pending_list *list, size_t first, hrr_pending_taker *takes,
                      void *context);

/* False if no item comes near a box. */
bool hrr_pending_may_touch(const struct hrr_pending_list *list, const struct hrr_box *box);

/* Whether some item's rows lie between the first and last bytes of a box. */
bool hrr_pending_touches(const struct hrr_pending_list *list, const struct hrr_box *box);

/*
 * Steps through the parts of `box` that no item touches: the whole box if it can, and
 * else pieces of rows. Start with `*position` at 0.
 */
bool hrr_pending_next_quiet(const struct hrr_pending_list *list, const struct hrr_box *box,
                            uint64_t *position, struct hrr_box *part);
