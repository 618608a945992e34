/*
 * Ranges of addresses kept for placed memory. Each is held from before the runtime is loaded, and
 * handed to it as one reservation when first needed. Neighbours share an area, since a process may
 * have only so many mappings.
 */
#pragma once

#include "playback/memory/plan.h"

/* Holds what it can of the plan's extents. False without memory. */
bool hrr_areas_hold(struct hrr_range_map *areas, const struct hrr_plan *plan,
                    struct hrr_error *error);

/* Whether the runtime has reserved the area that holds `address`, or does so now. */
bool hrr_areas_reserve(struct hrr_range_map *areas, uint64_t address);

/* Lets go of the areas that are only held, and forgets all. */
void hrr_areas_free(struct hrr_range_map *areas);
