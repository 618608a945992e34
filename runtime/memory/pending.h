/* Queued work that touches host memory, until the program has waited for it. It takes no lock. */
#pragma once

#include "common/hash.h"
#include "runtime/memory/timeline.h"
#include "runtime/memory/use.h"

enum hrr_pending_kind {
    HRR_PENDING_REACH, /* may read and write the region that starts where its box does */
    HRR_PENDING_UPLOAD,
    HRR_PENDING_DOWNLOAD,
};

struct hrr_pending {
    enum hrr_pending_kind kind;
    struct hrr_transfer transfer;
    struct hrr_hash hash; /* of an upload, as last attached */
    /* The call that is queueing it. Once that has returned: NULL, and there is a ticket. */
    const struct hrr_capture_call *owner;
    struct hrr_ticket ticket;
    uint64_t stream;
};

struct hrr_pending_list {
    struct hrr_pending *items;
    size_t count;
    size_t capacity;
};

bool hrr_pending_add(struct hrr_pending_list *list, const struct hrr_pending *item);

/* Moves the items that `matches` accepts to the end of `taken`. Both lists keep their order. */
typedef bool hrr_pending_test(const struct hrr_pending *item, const void *context);
void hrr_pending_take(struct hrr_pending_list *list, hrr_pending_test *matches, const void *context,
                      struct hrr_pending_list *taken);

/* Whether a download is on its way to some address from `start` to `end`. */
bool hrr_pending_writes(const struct hrr_pending_list *list, uint64_t start, uint64_t end);

/*
 * Steps through the parts of `box` that no download is on its way to: the whole box if it can, and
 * else pieces of rows. Start with `*position` at 0.
 */
bool hrr_pending_next_quiet(const struct hrr_pending_list *list, const struct hrr_box *box,
                            uint64_t *position, struct hrr_box *part);
