#include "playback/engine/launch/pieces.h"

#include "common/array.h"

#include <stdlib.h>

struct hrr_piece *hrr_snapshot_add(struct hrr_snapshot *snapshot,
                                   const struct hrr_reachable *region, uint64_t address,
                                   size_t size)
{
    if (!HRR_ARRAY_RESERVE(snapshot->pieces, snapshot->piece_capacity, snapshot->piece_count + 1))
        return NULL;
    struct hrr_piece *piece = &snapshot->pieces[snapshot->piece_count];
    *piece = (struct hrr_piece){
        .region = *region, .address = address, .size = size, .before = malloc(size)};
    if (!piece->before)
        return NULL;
    snapshot->piece_count++;
    return piece;
}
