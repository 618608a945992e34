#include "playback/memory/placement.h"

#include "common/array.h"
#include "playback/hip.h"
#include "playback/memory/allocations.h"
#include "playback/memory/areas.h"
#include "playback/memory/gate.h"

#include <stdlib.h>
#include <time.h>

enum {
    DEVICE_LIMIT = 64,
    RELEASE_WAIT_SECONDS = 10,
    EVENT_WITHOUT_TIMING = 2,
};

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

/* Memory that was freed in a stream's order. Whoever gets it next waits for the event. */
struct ordered_release {
    uint64_t address;
    uint64_t size;
    void *event;
};

struct mapping {
    uint64_t start;
    uint64_t size;
    void *physical;
    int device;
    size_t users;
    size_t announced; /* releases that are under way */
    bool pooled;      /* it outlives its users, as a pool's memory does */
    bool open;        /* to every peer that can reach its device */
    struct ordered_release *releases;
    size_t release_count;
    size_t release_capacity;
};

struct hrr_placement {
    pthread_mutex_t lock;
    pthread_cond_t released;
    struct hrr_plan plan;
    struct hrr_range_map areas;
    struct hrr_range_map mappings;
    int device_count;
    struct hrr_gate gate;
    uint64_t readers[DEVICE_LIMIT]; /* for each device, a bit for each peer that may reach it */
};

static void free_placement(struct hrr_placement *placement)
{
    hrr_areas_free(&placement->areas);
    hrr_plan_free(&placement->plan);
    free(placement);
}

struct hrr_placement *hrr_placement_new(const struct hrr_process *process, struct hrr_error *error)
{
    struct hrr_placement *placement = calloc(1, sizeof *placement);
    if (!placement) {
        hrr_fail_memory(error);
        return NULL;
    }
    pthread_mutex_init(&placement->lock, NULL);
    pthread_mutex_init(&placement->gate.lock, NULL);
    pthread_cond_init(&placement->released, NULL);
    if (hrr_plan_make(&placement->plan, process, error) &&
        hrr_areas_hold(&placement->areas, &placement->plan, error))
        return placement;
    free_placement(placement);
    return NULL;
}

static struct properties properties_for(int device)
{
    return (struct properties){.type = TYPE_PINNED, .location = {LOCATION_DEVICE, device}};
}

bool hrr_placement_start(struct hrr_placement *placement, const struct hrr_replay *replay)
{
    struct properties properties = properties_for(0);
    size_t granularity = 0;
    placement->device_count = replay->device_count;
    /* HIP 5 has the functions, and they succeed, but they map nothing. */
    if (replay->release->major >= 6 && replay->device_count <= DEVICE_LIMIT &&
        HRR_HIP(hipMemGetAllocationGranularity, .granularity = &granularity,
                .prop = (void *)&properties) == 0 &&
        granularity && HRR_PLAN_PAGE % granularity == 0)
        return true;
    free_placement(placement);
    return false;
}

static bool set_access(const struct mapping *mapping, int device, int flags)
{
    struct access access = {{LOCATION_DEVICE, device}, flags};
    return HRR_HIP(hipMemSetAccess, .ptr = hrr_pointer_to(mapping->start), .size = mapping->size,
                   .desc = (void *)&access, .count = 1) == 0;
}

static bool can_reach(int device, int peer)
{
    int can = 0;
    return HRR_HIP(hipDeviceCanAccessPeer, &can, device, peer) == 0 && can;
}

static bool open_to_devices(const struct hrr_placement *placement, const struct mapping *mapping)
{
    if (!set_access(mapping, mapping->device, ACCESS_READ_WRITE))
        return false;
    for (int peer = 0; peer < placement->device_count; peer++)
        if (peer != mapping->device && (placement->readers[mapping->device] >> peer & 1 ||
                                        (mapping->open && can_reach(peer, mapping->device))))
            set_access(mapping, peer, ACCESS_READ_WRITE);
    return true;
}

static bool map(const struct hrr_placement *placement, struct mapping *mapping)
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
        if (open_to_devices(placement, mapping) &&
            HRR_HIP(hipMemGetAddressRange, (void *)&base, &size, start) == 0 && base == start)
            return true;
        HRR_HIP(hipMemUnmap, .ptr = start, .size = mapping->size);
    }
    HRR_HIP(hipMemRelease, mapping->physical);
    return false;
}

static void unmap(struct hrr_placement *placement, struct mapping *mapping)
{
    for (size_t i = 0; i < mapping->release_count; i++)
        HRR_HIP(hipEventDestroy, mapping->releases[i].event);
    HRR_HIP(hipMemUnmap, .ptr = hrr_pointer_to(mapping->start), .size = mapping->size);
    HRR_HIP(hipMemRelease, mapping->physical);
    hrr_areas_return(&placement->areas, mapping->start, mapping->size);
    hrr_range_map_remove(&placement->mappings, mapping->start);
    free(mapping->releases);
    free(mapping);
}

static struct mapping *add_mapping(struct hrr_placement *placement, const struct mapping *model,
                                   struct hrr_error *error)
{
    if (!hrr_gate_is_open(&placement->gate, model->device, true)) {
        hrr_fail(error, HRR_ERROR_UNSUPPORTED, "mapping it would wait for a kernel that runs on");
        return NULL;
    }
    if (!hrr_areas_reserve(&placement->areas, model->start, model->size)) {
        hrr_fail(error, HRR_ERROR_UNSUPPORTED, "the address is taken, or the runtime refuses it");
        return NULL;
    }
    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping ||
        !hrr_range_map_insert(&placement->mappings, model->start, model->size, mapping, NULL)) {
        hrr_fail_memory(error);
        free(mapping);
        return NULL;
    }
    *mapping = *model;
    if (map(placement, mapping))
        return mapping;
    hrr_fail(error, HRR_ERROR_UNSUPPORTED, "the runtime could not map memory there");
    hrr_areas_return(&placement->areas, model->start, model->size);
    hrr_range_map_remove(&placement->mappings, model->start);
    free(mapping);
    return NULL;
}

static struct mapping *overlap(const struct hrr_placement *placement, uint64_t start, uint64_t size)
{
    const struct hrr_range *range = hrr_range_map_overlap(&placement->mappings, start, size);
    return range ? range->pointer : NULL;
}

/* A release counts from its entry, so another thread's may still be waiting for the device. */
static struct mapping *await_releases(struct hrr_placement *placement, uint64_t start,
                                      uint64_t size)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += RELEASE_WAIT_SECONDS;
    struct mapping *mapping;
    while ((mapping = overlap(placement, start, size)) && mapping->announced)
        if (pthread_cond_timedwait(&placement->released, &placement->lock, &deadline) != 0)
            return overlap(placement, start, size);
    return mapping;
}

static void follow_releases(struct mapping *mapping, const struct hrr_placed *memory)
{
    size_t kept = 0;
    for (size_t i = 0; i < mapping->release_count; i++) {
        struct ordered_release release = mapping->releases[i];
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

bool hrr_placement_take(struct hrr_placement *placement, const struct hrr_placed *memory,
                        struct hrr_error *error)
{
    const struct hrr_range *extent = hrr_range_map_find(&placement->plan.extents, memory->address);
    if (!extent || memory->device < 0 || memory->device >= placement->device_count)
        return hrr_fail(error, HRR_ERROR_INVALID, "its address or device is unknown");
    if (hrr_range_map_overlap(&placement->plan.exported, memory->address, memory->size))
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED, "it is shared with another process");
    bool whole = extent->number & HRR_EXTENT_WHOLE;
    struct mapping model = {
        .start = whole ? extent->start : memory->address,
        .size = whole ? extent->size
                      : (memory->size + HRR_PLAN_PAGE - 1) / HRR_PLAN_PAGE * HRR_PLAN_PAGE,
        .device = memory->device,
        .pooled = memory->ordered,
        .open = memory->ordered, /* a pool's own list of peers is not followed */
    };
    pthread_mutex_lock(&placement->lock);
    struct mapping *mapping;
    while ((mapping = await_releases(placement, model.start, model.size)) && !mapping->users &&
           !mapping->pooled && hrr_gate_is_open(&placement->gate, mapping->device, true))
        unmap(placement, mapping);
    if (!mapping) {
        mapping = add_mapping(placement, &model, error);
    } else if (mapping->start != model.start || mapping->size < model.size ||
               mapping->device != model.device) {
        hrr_fail(error, HRR_ERROR_UNSUPPORTED, "other memory is still mapped there");
        mapping = NULL;
    }
    if (mapping) {
        mapping->users++;
        follow_releases(mapping, memory);
    }
    pthread_mutex_unlock(&placement->lock);
    return mapping != NULL;
}

void hrr_placement_announce_release(struct hrr_placement *placement, uint64_t address)
{
    pthread_mutex_lock(&placement->lock);
    struct mapping *mapping = overlap(placement, address, 1);
    if (mapping)
        mapping->announced++;
    pthread_mutex_unlock(&placement->lock);
}

static void release_in_order(struct mapping *mapping, const struct hrr_placed *memory)
{
    struct ordered_release release = {memory->address, memory->size, NULL};
    mapping->pooled = true;
    if (HRR_ARRAY_RESERVE(mapping->releases, mapping->release_capacity,
                          mapping->release_count + 1) &&
        HRR_HIP(hipEventCreateWithFlags, (void *)&release.event, EVENT_WITHOUT_TIMING) == 0 &&
        HRR_HIP(hipEventRecord, .event = release.event, .stream = memory->stream) == 0) {
        mapping->releases[mapping->release_count++] = release;
        return;
    }
    if (release.event)
        HRR_HIP(hipEventDestroy, release.event);
    HRR_HIP(hipStreamSynchronize, memory->stream);
}

void hrr_placement_release(struct hrr_placement *placement, const struct hrr_placed *memory)
{
    pthread_mutex_lock(&placement->lock);
    struct mapping *mapping = overlap(placement, memory->address, 1);
    if (mapping) {
        mapping->announced--;
        if (memory->ordered)
            release_in_order(mapping, memory);
        if (--mapping->users == 0 && !mapping->pooled && hrr_gate_is_open(&placement->gate, mapping->device, false))
            unmap(placement, mapping);
    }
    pthread_cond_broadcast(&placement->released);
    pthread_mutex_unlock(&placement->lock);
}

void hrr_placement_follow(struct hrr_placement *placement, const struct hrr_replay_call *call)
{
    hrr_gate_follow(&placement->gate, call);
}

void hrr_placement_share(struct hrr_placement *placement, int device, int peer, bool shared)
{
    if ((unsigned)device >= DEVICE_LIMIT || (unsigned)peer >= DEVICE_LIMIT)
        return;
    pthread_mutex_lock(&placement->lock);
    placement->readers[peer] &= ~(UINT64_C(1) << device);
    placement->readers[peer] |= (uint64_t)shared << device;
    const struct hrr_range_map *mappings = &placement->mappings;
    for (const struct hrr_range *range = NULL; (range = hrr_range_map_next(mappings, range));) {
        const struct mapping *mapping = range->pointer;
        if (mapping->device == peer && !mapping->open)
            set_access(mapping, device, shared ? ACCESS_READ_WRITE : ACCESS_NONE);
    }
    pthread_mutex_unlock(&placement->lock);
}

uint64_t hrr_placement_start_of(struct hrr_placement *placement, uint64_t address)
{
    pthread_mutex_lock(&placement->lock);
    const struct mapping *mapping = overlap(placement, address, 1);
    uint64_t start = mapping ? mapping->start : 0;
    pthread_mutex_unlock(&placement->lock);
    return start;
}

void hrr_placement_open(struct hrr_placement *placement, uint64_t address)
{
    pthread_mutex_lock(&placement->lock);
    struct mapping *mapping = overlap(placement, address, 1);
    if (mapping && !mapping->open) {
        mapping->open = true;
        open_to_devices(placement, mapping);
    }
    pthread_mutex_unlock(&placement->lock);
}

void hrr_placement_reset(struct hrr_placement *placement, int device)
{
    pthread_mutex_lock(&placement->lock);
    for (const struct hrr_range *range = hrr_range_map_next(&placement->mappings, NULL); range;) {
        struct mapping *mapping = range->pointer;
        range = hrr_range_map_next(&placement->mappings, range);
        if (mapping->device == device)
            unmap(placement, mapping);
    }
    pthread_mutex_unlock(&placement->lock);
}
