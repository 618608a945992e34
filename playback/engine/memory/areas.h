/*
 * Ranges of addresses kept for placed memory, from before the runtime is loaded. Neighbours share
 * an area, since a process may have only so many mappings. Each piece that is mapped gets its own
 * reservation: HIP 7.2 refuses access to mappings of different sizes within one.
 */
#pragma once

#include "playback/engine/memory/plan.h"

/* Holds what it can of the plan's extents. False without memory. */
bool hrr_areas_hold(struct hrr_range_map *areas, const struct hrr_plan *plan,
                    struct hrr_error *error);

/* Hands some held pages to the runtime as a reservation. False if it will not have them there. */
bool hrr_areas_reserve(struct hrr_range_map *areas, uint64_t start, uint64_t size);

/* Takes them back. */
void hrr_areas_return(struct hrr_range_map *areas, uint64_t start, uint64_t size);

/* Lets go of all that is held. */
void hrr_areas_free(struct hrr_range_map *areas);
