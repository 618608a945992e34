#include "playback/memory/areas.h"

#include "playback/hip.h"
#include "playback/memory/allocations.h"

#include <sys/mman.h>

#define LARGEST_BRIDGE (UINT64_C(2) << 20)

enum area_state {
    AREA_HELD,
    AREA_RESERVED,
    AREA_LOST,
};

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

bool hrr_areas_reserve(struct hrr_range_map *areas, uint64_t address)
{
    struct hrr_range *area = hrr_range_map_find(areas, address);
    if (!area || area->number != AREA_HELD)
        return area && area->number == AREA_RESERVED;
    void *wanted = hrr_pointer_to(area->start);
    void *given = NULL;
    munmap(wanted, area->size);
    /* The runtime reports success even where it chose another address. */
    if (HRR_HIP(hipMemAddressReserve, .ptr = &given, .size = area->size, .addr = wanted) != 0)
        given = NULL;
    if (given && given != wanted)
        HRR_HIP(hipMemAddressFree, .devPtr = given, .size = area->size);
    area->number = given == wanted ? AREA_RESERVED : AREA_LOST;
    return given == wanted;
}

void hrr_areas_free(struct hrr_range_map *areas)
{
    for (const struct hrr_range *area = NULL; (area = hrr_range_map_next(areas, area));)
        if (area->number == AREA_HELD)
            munmap(hrr_pointer_to(area->start), area->size);
    hrr_range_map_free(areas);
}
