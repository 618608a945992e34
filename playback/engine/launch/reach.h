/* Fills a snapshot on any GPU, by following what looks like a pointer. */
#pragma once

#include "playback/engine/launch/pieces.h"

bool hrr_reach_collect(struct hrr_snapshot *snapshot);

/* Visits the region that each pointer in `bytes` points into, or just past, until `visit` fails. */
bool hrr_reach_scan(const struct hrr_globals *globals, const uint8_t *bytes, size_t size,
                    bool (*visit)(const struct hrr_reachable *region, void *context),
                    void *context);
