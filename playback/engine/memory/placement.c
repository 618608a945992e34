#include "playback/engine/memory/placement.h"

#include "common/arithmetic.h"
#include "playback/engine/memory/allocations.h"
#include "playback/engine/memory/areas.h"
#include "playback/engine/memory/gate.h"

#include <stdlib.h>
#include <time.h>

enum {
    DEVICE_LIMIT = 64,
    RELEASE_WAIT_SECONDS = 10,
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

struct hrr_placement *hrr_placement_new(const struct hrr_replay *replay, struct hrr_error *error)
{
    struct hrr_placement *placement = calloc(1, sizeof *placement);
    if (!placement) {
        hrr_fail_memory(error);
        return NULL;
    }
    pthread_mutex_init(&placement->lock, NULL);
    pthread_mutex_init(&placement->gate.lock, NULL);
    pthread_cond_init(&placement->released, NULL);
    if (hrr_plan_make(&placement->plan, replay, error) &&
        hrr_areas_hold(&placement->areas, &placement->plan, error))
        return placement;
    free_placement(placement);
    return NULL;
}

bool hrr_placement_start(struct hrr_placement *placement, const struct hrr_replay *replay)
{
    placement->device_count = replay->device_count;
    /* HIP 5 has the functions, and they succeed, but they map nothing. */
    if (replay->release->major >= 6 && replay->device_count <= DEVICE_LIMIT &&
        hrr_mapping_fits_pages())
        return true;
    free_placement(placement);
    return false;
}

static void unmap(struct hrr_placement *placement, struct hrr_mapping *mapping)
{
    hrr_mapping_unmap(mapping);
    hrr_areas_return(&placement->areas, mapping->start, mapping->size);
    hrr_range_map_remove(&placement->mappings, mapping->start);
    free(mapping);
}

static struct hrr_mapping *add_mapping(struct hrr_placement *placement,
                                       const struct hrr_mapping *model, struct hrr_error *error)
{
    if (!hrr_gate_is_open(&placement->gate, model->device, true)) {
        hrr_fail(error, HRR_ERROR_UNSUPPORTED, "mapping it would wait for a kernel that runs on");
        return NULL;
    }
    if (!hrr_areas_reserve(&placement->areas, model->start, model->size)) {
        hrr_fail(error, HRR_ERROR_UNSUPPORTED, "the address is taken, or the runtime refuses it");
        return NULL;
    }
    struct hrr_mapping *mapping = malloc(sizeof *mapping);
    if (!mapping ||
        !hrr_range_map_insert(&placement->mappings, model->start, model->size, mapping, NULL)) {
        hrr_fail_memory(error);
        free(mapping);
        return NULL;
    }
    *mapping = *model;
    if (hrr_mapping_map(mapping, placement->readers[mapping->device], placement->device_count))
        return mapping;
    hrr_fail(error, HRR_ERROR_UNSUPPORTED, "the runtime could not map memory there");
    hrr_areas_return(&placement->areas, model->start, model->size);
    hrr_range_map_remove(&placement->mappings, model->start);
    free(mapping);
    return NULL;
}

static struct hrr_mapping *overlap(const struct hrr_placement *placement, uint64_t start,
                                   uint64_t size)
{
    const struct hrr_range *range = hrr_range_map_overlap(&placement->mappings, start, size);
    return range ? range->pointer : NULL;
}

/* A release counts from its entry, so another thread's may still be waiting for the device. */
static struct hrr_mapping *await_releases(struct hrr_placement *placement, uint64_t start,
                                          uint64_t size)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += RELEASE_WAIT_SECONDS;
    struct hrr_mapping *mapping;
    while ((mapping = overlap(placement, start, size)) && mapping->announced)
        if (pthread_cond_timedwait(&placement->released, &placement->lock, &deadline) != 0)
            return overlap(placement, start, size);
    return mapping;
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
    struct hrr_mapping model = {
        .start = whole ? extent->start : memory->address,
        .size = whole ? extent->size : hrr_round_up(memory->size, HRR_PAGE),
        .device = memory->device,
        .pooled = memory->ordered,
        .open = memory->ordered, /* a pool's own list of peers is not followed */
    };
    pthread_mutex_lock(&placement->lock);
    struct hrr_mapping *mapping;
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
        hrr_mapping_follow_releases(mapping, memory);
    }
    pthread_mutex_unlock(&placement->lock);
    return mapping != NULL;
}

void hrr_placement_announce_release(struct hrr_placement *placement, uint64_t address)
{
    pthread_mutex_lock(&placement->lock);
    struct hrr_mapping *mapping = overlap(placement, address, 1);
    if (mapping)
        mapping->announced++;
    pthread_mutex_unlock(&placement->lock);
}

void hrr_placement_release(struct hrr_placement *placement, const struct hrr_placed *memory)
{
    pthread_mutex_lock(&placement->lock);
    struct hrr_mapping *mapping = overlap(placement, memory->address, 1);
    if (mapping) {
        mapping->announced--;
        if (memory->ordered)
            hrr_mapping_release_in_order(mapping, memory);
        if (--mapping->users == 0 && !mapping->pooled &&
            hrr_gate_is_open(&placement->gate, mapping->device, false))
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
        const struct hrr_mapping *mapping = range->pointer;
        if (mapping->device == peer && !mapping->open)
            hrr_mapping_allow(mapping, device, shared);
    }
    pthread_mutex_unlock(&placement->lock);
}

uint64_t hrr_placement_start_of(struct hrr_placement *placement, uint64_t address)
{
    pthread_mutex_lock(&placement->lock);
    const struct hrr_mapping *mapping = overlap(placement, address, 1);
    uint64_t start = mapping ? mapping->start : 0;
    pthread_mutex_unlock(&placement->lock);
    return start;
}

void hrr_placement_open(struct hrr_placement *placement, uint64_t address)
{
    pthread_mutex_lock(&placement->lock);
    struct hrr_mapping *mapping = overlap(placement, address, 1);
    if (mapping && !mapping->open) {
        mapping->open = true;
        hrr_mapping_allow_all(mapping, 0, placement->device_count);
    }
    pthread_mutex_unlock(&placement->lock);
}

void hrr_placement_reset(struct hrr_placement *placement, int device)
{
    pthread_mutex_lock(&placement->lock);
    for (const struct hrr_range *range = hrr_range_map_next(&placement->mappings, NULL); range;) {
        struct hrr_mapping *mapping = range->pointer;
        range = hrr_range_map_next(&placement->mappings, range);
        if (mapping->device == device)
            unmap(placement, mapping);
    }
    pthread_mutex_unlock(&placement->lock);
}
