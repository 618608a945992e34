#include "playback/engine/memory/mapping.h"

#include "common/arithmetic.h"
#include "common/array.h"
#include "model/api/hip_flags.h"
#include "playback/engine/hip.h"
#include "playback/engine/memory/allocations.h"

#include <stdlib.h>

/* These three are hipMemLocation, hipMemAllocationProp and hipMemAccessDesc, since HIP 6. */
struct location {
    int type;
    int device;
};

struct properties {
    int type;
    int handle_type;
    struct location location;
    void *unused[2];
};

struct access {
    struct location location;
    int flags;
};

enum {
    TYPE_PINNED = 1,
    LOCATION_DEVICE = 1,
    ACCESS_NONE = 0,
    ACCESS_READ_WRITE = 3,
};

static struct properties properties_for(int device)
{
    return (struct properties){.type = TYPE_PINNED, .location = {LOCATION_DEVICE, device}};
}

bool hrr_mapping_fits_pages(void)
{
    struct properties properties = properties_for(0);
    size_t granularity = 0;
    return HRR_HIP(hipMemGetAllocationGranularity, .granularity = &granularity,
                   .prop = &properties) == 0 &&
           granularity && HRR_PAGE % granularity == 0;
}

bool hrr_mapping_allow(const struct hrr_mapping *mapping, int device, bool allowed)
{
    struct access access = {{LOCATION_DEVICE, device}, allowed ? ACCESS_READ_WRITE : ACCESS_NONE};
    return HRR_HIP(hipMemSetAccess, .ptr = hrr_pointer_to(mapping->start), .size = mapping->size,
                   .desc = (void *)&access, .count = 1) == 0;
}

static bool can_reach(int device, int peer)
{
    int can = 0;
    return HRR_HIP(hipDeviceCanAccessPeer, &can, device, peer) == 0 && can;
}

bool hrr_mapping_allow_all(const struct hrr_mapping *mapping, uint64_t readers, int device_count)
{
    if (!hrr_mapping_allow(mapping, mapping->device, true))
        return false;
    for (int peer = 0; peer < device_count; peer++)
        if (peer != mapping->device &&
            (readers >> peer & 1 || (mapping->open && can_reach(peer, mapping->device))))
            hrr_mapping_allow(mapping, peer, true);
    return true;
}

bool hrr_mapping_map(struct hrr_mapping *mapping, uint64_t readers, int device_count)
{
    struct properties properties = properties_for(mapping->device);
    void *start = hrr_pointer_to(mapping->start);
    if (HRR_HIP(hipMemCreate, .handle = (void *)&mapping->physical, .size = mapping->size,
                .prop = (void *)&properties) != 0)
        return false;
    if (HRR_HIP(hipMemMap, .ptr = start, .size = mapping->size, .handle = mapping->physical) == 0) {
        /* hipMemMap succeeds even when the layer below has failed. */
        void *base = NULL;
        size_t size = 0;
        if (hrr_mapping_allow_all(mapping, readers, device_count) &&
            HRR_HIP(hipMemGetAddressRange, (void *)&base, &size, start) == 0 && base == start)
            return true;
        HRR_HIP(hipMemUnmap, .ptr = start, .size = mapping->size);
    }
    HRR_HIP(hipMemRelease, mapping->physical);
    return false;
}

void hrr_mapping_unmap(struct hrr_mapping *mapping)
{
    for (size_t i = 0; i < mapping->release_count; i++)
        HRR_HIP(hipEventDestroy, mapping->releases[i].event);
    HRR_HIP(hipMemUnmap, .ptr = hrr_pointer_to(mapping->start), .size = mapping->size);
    HRR_HIP(hipMemRelease, mapping->physical);
    free(mapping->releases);
}

void hrr_mapping_follow_releases(struct hrr_mapping *mapping, const struct hrr_placed *memory)
{
    size_t kept = 0;
    for (size_t i = 0; i < mapping->release_count; i++) {
        struct hrr_ordered_release release = mapping->releases[i];
        uint64_t end = release.address + release.size;
        if (release.address < memory->address + memory->size && memory->address < end) {
            if (memory->ordered)
                HRR_HIP(hipStreamWaitEvent, .stream = memory->stream, .event = release.event);
            else
                HRR_HIP(hipEventSynchronize, release.event);
        }
        if (release.address >= memory->address && end <= memory->address + memory->size)
            HRR_HIP(hipEventDestroy, release.event);
        else
            mapping->releases[kept++] = release;
    }
    mapping->release_count = kept;
}

void hrr_mapping_release_in_order(struct hrr_mapping *mapping, const struct hrr_placed *memory)
{
    struct hrr_ordered_release release = {memory->address, memory->size, NULL};
    mapping->pooled = true;
    if (HRR_ARRAY_RESERVE(mapping->releases, mapping->release_capacity,
                          mapping->release_count + 1) &&
        HRR_HIP(hipEventCreateWithFlags, (void *)&release.event, HRR_FLAG_EVENT_DISABLE_TIMING) ==
            0 &&
        HRR_HIP(hipEventRecord, .event = release.event, .stream = memory->stream) == 0) {
        mapping->releases[mapping->release_count++] = release;
        return;
    }
    if (release.event)
        HRR_HIP(hipEventDestroy, release.event);
    HRR_HIP(hipStreamSynchronize, memory->stream);
}
