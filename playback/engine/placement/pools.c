#include "playback/engine/placement/pools.h"

#include "common/array.h"
#include "model/api/hip_flags.h"
#include "playback/engine/hip.h"
#include "playback/engine/placement/blocks.h"

#include <stdlib.h>

/* A hipStreamCaptureMode. */
#define CAPTURE_RELAXED 2

/* Whoever gets this memory next waits for the event. */
struct ordered_release {
    uint64_t address;
    uint64_t size;
    void *event;
};

struct stock {
    void *memory;
    int device;
    size_t users;
    struct ordered_release *releases;
    size_t release_count;
    size_t release_capacity;
};

/* Unlike the calls that we stand in for, hipMalloc and hipFree could spoil a stream's capture. */
static void exchange_capture_mode(int *mode)
{
    HRR_HIP(hipThreadExchangeStreamCaptureMode, (void *)mode);
}

static void free_memory(void *memory)
{
    int mode = CAPTURE_RELAXED;

    exchange_capture_mode(&mode);
    HRR_HIP(hipFree, memory);
    exchange_capture_mode(&mode);
}

static void *allocate_on(int device, const struct hrr_piece_wish *wish)
{
    int mode = CAPTURE_RELAXED;
    int current = device;
    void *memory = NULL;

    exchange_capture_mode(&mode);
    HRR_HIP(hipGetDevice, &current);
    if (current != device)
        HRR_HIP(hipSetDevice, device);
    hrr_blocks_wish(wish);
    HRR_HIP(hipMalloc, &memory, wish->size);
    hrr_blocks_end_wish();
    if (current != device)
        HRR_HIP(hipSetDevice, current);
    exchange_capture_mode(&mode);
    return memory;
}

static void free_stock(struct hrr_pools *pools, const struct hrr_range *range)
{
    struct stock *stock = range->pointer;

    hrr_blocks_announce_release((uintptr_t)stock->memory);
    free_memory(stock->memory);
    for (size_t i = 0; i < stock->release_count; i++)
        HRR_HIP(hipEventDestroy, stock->releases[i].event);
    hrr_range_map_remove(&pools->stocks, range->start);
    free(stock->releases);
    free(stock);
}

static bool free_idle(struct hrr_pools *pools, uint64_t start, uint64_t size)
{
    const struct hrr_range *next = hrr_range_map_overlap(&pools->stocks, start, size);
    bool has_freed = false;

    while (next && next->start < start + size) {
        const struct hrr_range *range = next;

        next = hrr_range_map_next(&pools->stocks, range);
        if (((struct stock *)range->pointer)->users == 0) {
            free_stock(pools, range);
            has_freed = true;
        }
    }
    return has_freed;
}

static struct stock *add_stock(struct hrr_pools *pools, struct hrr_piece_wish wish, int device)
{
    struct stock *stock = calloc(1, sizeof *stock);

    free_idle(pools, wish.address, wish.size);

    const struct hrr_range *range =
        stock ? hrr_range_map_insert(&pools->stocks, wish.address, wish.size, stock, NULL) : NULL;
    if (!range) {
        free(stock);
        return NULL;
    }
    *stock = (struct stock){.memory = allocate_on(device, &wish), .device = device};
    if ((uintptr_t)stock->memory == wish.address)
        return stock;
    free_stock(pools, range);
    return NULL;
}

static void follow_releases(struct stock *stock, const struct hrr_pooled *memory)
{
    uint64_t memory_end = memory->address + memory->size;
    size_t kept = 0;

    for (size_t i = 0; i < stock->release_count; i++) {
        struct ordered_release release = stock->releases[i];
        uint64_t end = release.address + release.size;

        if (release.address < memory_end && memory->address < end)
            HRR_HIP(hipStreamWaitEvent, .stream = memory->stream, .event = release.event);
        if (release.address >= memory->address && end <= memory_end)
            HRR_HIP(hipEventDestroy, release.event);
        else
            stock->releases[kept++] = release;
    }
    stock->release_count = kept;
}

/*
 * Where the addresses also served others, a stock is no larger than its one user. Any is open to
 * every peer, since a pool's own list of them is not followed.
 */
static struct hrr_piece_wish stock_for(const struct hrr_pools *pools,
                                       const struct hrr_pooled *memory)
{
    const struct hrr_range *extent = hrr_range_map_find(pools->extents, memory->address);

    return (struct hrr_piece_wish){extent ? extent->start : memory->address,
                                   extent ? extent->size : memory->size, .is_on_device = true,
                                   .is_open = true};
}

bool hrr_pools_take(struct hrr_pools *pools, const struct hrr_pooled *memory, int device)
{
    struct hrr_piece_wish wish = stock_for(pools, memory);

    pthread_mutex_lock(&pools->lock);
    const struct hrr_range *range = hrr_range_map_find(&pools->stocks, wish.address);
    struct stock *stock = range ? range->pointer : NULL;
    if (!stock || stock->device != device || range->start != wish.address ||
        range->size != wish.size)
        stock = add_stock(pools, wish, device);
    if (stock) {
        stock->users++;
        follow_releases(stock, memory);
    }
    pthread_mutex_unlock(&pools->lock);
    return stock != NULL;
}

static void release_in_order(struct stock *stock, const struct hrr_pooled *memory)
{
    struct ordered_release release = {memory->address, memory->size, NULL};

    if (HRR_ARRAY_RESERVE(stock->releases, stock->release_capacity, stock->release_count + 1) &&
        HRR_HIP(hipEventCreateWithFlags, (void *)&release.event, HRR_FLAG_EVENT_DISABLE_TIMING) ==
            0 &&
        HRR_HIP(hipEventRecord, .event = release.event, .stream = memory->stream) == 0) {
        stock->releases[stock->release_count++] = release;
        return;
    }
    if (release.event)
        HRR_HIP(hipEventDestroy, release.event);
    HRR_HIP(hipStreamSynchronize, memory->stream);
}

void hrr_pools_give_back(struct hrr_pools *pools, const struct hrr_pooled *memory)
{
    pthread_mutex_lock(&pools->lock);
    const struct hrr_range *range = hrr_range_map_find(&pools->stocks, memory->address);
    struct stock *stock = range ? range->pointer : NULL;
    int device = stock ? stock->device : 0;
    if (stock)
        stock->users--;
    if (stock && memory->is_ordered)
        release_in_order(stock, memory);
    pthread_mutex_unlock(&pools->lock);
    /* Nothing else waits just as hipFree does: hipDeviceSynchronize would end a stream capture. */
    if (!memory->is_ordered)
        free_memory(allocate_on(device, &(struct hrr_piece_wish){.size = 1}));
}

uint64_t hrr_pools_start_of(struct hrr_pools *pools, uint64_t address)
{
    pthread_mutex_lock(&pools->lock);
    const struct hrr_range *range = hrr_range_map_find(&pools->stocks, address);
    uint64_t start = range ? range->start : 0;
    pthread_mutex_unlock(&pools->lock);
    return start;
}

bool hrr_pools_trim(struct hrr_pools *pools, uint64_t start, uint64_t size)
{
    pthread_mutex_lock(&pools->lock);
    bool has_freed = free_idle(pools, start, size);
    pthread_mutex_unlock(&pools->lock);
    return has_freed;
}

void hrr_pools_reset(struct hrr_pools *pools, int device)
{
    pthread_mutex_lock(&pools->lock);
    for (const struct hrr_range *next = hrr_range_map_next(&pools->stocks, NULL); next;) {
        const struct hrr_range *range = next;

        next = hrr_range_map_next(&pools->stocks, range);
        if (((struct stock *)range->pointer)->device == device)
            free_stock(pools, range);
    }
    pthread_mutex_unlock(&pools->lock);
}
