/* The boxes of host memory that calls carry (docs/notes.md), and where they lie in this run. */
#pragma once

#include "model/attachments.h"
#include "playback/engine/memory/state.h"

struct hrr_live_box {
    struct hrr_box box;                 /* at its recorded address */
    const struct hrr_payload *payload;  /* its attachment's */
    uint8_t *live;                      /* its first byte */
    struct hrr_counterpart *allocation; /* NULL for pageable memory */
};

/* Finds the memory of an attachment's box. Pageable memory is in `staging`, or else a window. */
bool hrr_box_locate(struct hrr_replay_call *call, const struct hrr_attachment *attachment,
                    const struct hrr_staging *staging, struct hrr_live_box *found);

/* Move `size` bytes between a packed buffer and the rows of a box that starts at `first`. */
void hrr_box_scatter(const struct hrr_box *box, uint8_t *first, uint64_t offset, const void *packed,
                     size_t size);
void hrr_box_gather(const struct hrr_box *box, const uint8_t *first, uint64_t offset, void *packed,
                    size_t size);

/* Puts the recorded bytes there, translated. */
bool hrr_box_write(struct hrr_replay_call *call, const struct hrr_live_box *target);

/* Before writing the source of an upload: tells the tools if the CPU has changed it. */
void hrr_box_tell_change(struct hrr_replay_call *call, const struct hrr_live_box *target);
