/* The boxes of host memory that calls carry (docs/notes.md), and where they lie in this run. */
#pragma once

#include "model/api/box.h"
#include "playback/engine/memory/state.h"

struct hrr_live_box {
    struct hrr_box box; /* at its recorded address */
    const struct hrr_payload *payload;
    uint8_t *live;                     /* its first byte */
    uint8_t *mirror;                   /* the same in its allocation's mirror, or NULL */
    struct hrr_allocation *allocation; /* NULL for pageable memory */
};

/* Reads an attachment and finds its memory. Pageable memory is in `staging`, or else a window. */
bool hrr_box_locate(struct hrr_replay_call *call, const struct hrr_value *attachment,
                    const struct hrr_staging *staging, struct hrr_live_box *found);

/* Move `size` bytes between a packed buffer and the rows of a box that starts at `first`. */
void hrr_box_scatter(const struct hrr_box *box, uint8_t *first, uint64_t offset, const void *packed,
                     size_t size);
void hrr_box_gather(const struct hrr_box *box, const uint8_t *first, uint64_t offset, void *packed,
                    size_t size);

/* Puts the recorded bytes in the mirror, if there is one. */
bool hrr_box_reflect(struct hrr_replay_call *call, const struct hrr_live_box *target);

/* Puts them in the mirror and, translated, in live memory. */
bool hrr_box_write(struct hrr_replay_call *call, const struct hrr_live_box *target);
