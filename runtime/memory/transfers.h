/* The bytes of copies, and the copies that are still queued. It takes no lock. */
#pragma once

#include "model/backlog.h"
#include "runtime/memory/shadow.h"
#include "runtime/memory/use.h"

struct hrr_pending_transfer {
    struct hrr_backlog_item item;
    struct hrr_transfer transfer;
    struct hrr_hash hash; /* of an upload, as attached */
    uint64_t stream;
    uint64_t region; /* the serial of the one that holds its box, or 0 */
    bool is_seen_by_callback;
};

struct hrr_transfer_state {
    struct hrr_shadows *shadows;
    struct hrr_backlog backlog;
    size_t count; /* with those whose calls have yet to return */
    bool has_noted_change;
};

/* Those of one call, which have no ticket until it returns. A zeroed list is empty. */
struct hrr_new_transfers {
    struct hrr_backlog_item *first, *last;
};

/* On entry: attaches an upload. One that is `lasting` is looked at again once it is over. */
void hrr_upload_begin(struct hrr_transfer_state *state, struct hrr_capture_call *call,
                      const struct hrr_transfer *upload, bool lasting,
                      struct hrr_new_transfers *list);

void hrr_download_begin(struct hrr_transfer_state *state, struct hrr_capture_call *call,
                        const struct hrr_transfer *download, bool lasting,
                        struct hrr_new_transfers *list);

/* On return. If the operation has no ticket, it queued nothing after all. */
void hrr_transfers_queue(struct hrr_transfer_state *state, struct hrr_new_transfers *list,
                         const struct hrr_operation *operation);

/* Attaches the downloads that are over, or with no `call`, forgets them. */
void hrr_transfers_finish(struct hrr_transfer_state *state, struct hrr_capture_call *call,
                          const struct hrr_streams *streams);

/* Describes a part of a download, with the place that it came from. */
struct hrr_attachment hrr_download_describe(const struct hrr_transfer *download,
                                            const struct hrr_box *part);
