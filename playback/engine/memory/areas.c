#include "playback/engine/memory/areas.h"

#include "playback/engine/hip.h"
#include "playback/engine/memory/allocations.h"

#include <sys/mman.h>

#define LARGEST_BRIDGE (UINT64_C(2) << 20)

static bool hold(struct hrr_range_map *areas, uint64_t start, uint64_t size,
                 struct hrr_error *error)
{
    /* With no MAP_FIXED, an address that is taken gives another. */
    void *held = mmap(hrr_pointer_to(start), size, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (held == hrr_pointer_to(start))
        return hrr_range_map_insert(areas, start, size, NULL, error) != NULL;
    if (held != MAP_FAILED)
        munmap(held, size);
    return true;
}

bool hrr_areas_hold(struct hrr_range_map *areas, const struct hrr_plan *plan,
                    struct hrr_error *error)
{
    const struct hrr_range *extent = hrr_range_map_next(&plan->extents, NULL);
    while (extent) {
        uint64_t start = extent->start;
        uint64_t end;
        do {
            end = extent->start + extent->size;
            extent = hrr_range_map_next(&plan->extents, extent);
        } while (extent && extent->start - end <= LARGEST_BRIDGE);
        if (!hold(areas, start, end - start, error))
            return false;
    }
    return true;
}

/* Only pages that are known to be held are ever unmapped: any others may be in use. */
static bool let_go(struct hrr_range_map *areas, uint64_t start, uint64_t size)
{
    uint64_t end = start + size;
    for (uint64_t next = start; next < end;) {
        const struct hrr_range *area = hrr_range_map_find(areas, next);
        if (!area)
            return false;
        next = area->start + area->size;
    }
    struct hrr_range *area;
    while ((area = hrr_range_map_overlap(areas, start, size))) {
        uint64_t area_end = area->start + area->size;
        if (area->start < start)
            area->size = start - area->start;
        else
            hrr_range_map_remove(areas, area->start);
        if (area_end > end && !hrr_range_map_insert(areas, end, area_end - end, NULL, NULL))
            return false;
    }
    return munmap(hrr_pointer_to(start), size) == 0;
}

bool hrr_areas_reserve(struct hrr_range_map *areas, uint64_t start, uint64_t size)
{
    void *wanted = hrr_pointer_to(start);
    void *given = NULL;
    if (!let_go(areas, start, size))
        return false;
    /* The runtime reports success even where it chose another address. */
    if (HRR_HIP(hipMemAddressReserve, .ptr = &given, .size = size, .addr = wanted) != 0)
        given = NULL;
    if (given && given != wanted)
        HRR_HIP(hipMemAddressFree, .devPtr = given, .size = size);
    return given == wanted;
}

void hrr_areas_return(struct hrr_range_map *areas, uint64_t start, uint64_t size)
{
    HRR_HIP(hipMemAddressFree, .devPtr = hrr_pointer_to(start), .size = size);
    hold(areas, start, size, NULL);
}

void hrr_areas_free(struct hrr_range_map *areas)
{
    for (const struct hrr_range *area = NULL; (area = hrr_range_map_next(areas, area));)
        munmap(hrr_pointer_to(area->start), area->size);
    hrr_range_map_free(areas);
}
