#include "runtime/memory/sieve.h"

#include "common/arithmetic.h"
#include "common/hash.h"
#include "runtime/memory/boxes.h"
#include "runtime/thread.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A smaller one may be in the cache with its shadow, and is not worth a thread. */
    LARGE_REGION = 32 << 20,
    /* Blocks are aligned by address, so that no word lies in two. */
    BLOCK = 64 << 10,
    BLOCKS_AT_ONCE = 16,
};

static const struct hrr_hash unknown;

static uint64_t end_of(const struct hrr_region *region)
{
    return region->memory.start + region->memory.size;
}

static size_t block_at(const struct hrr_region *region, uint64_t address)
{
    return address / BLOCK - region->memory.start / BLOCK;
}

static size_t block_count(const struct hrr_region *region)
{
    return block_at(region, end_of(region) - 1) + 1;
}

/* For one past the last block, this is the region's end. */
static uint64_t start_of(const struct hrr_region *region, size_t block)
{
    uint64_t start = hrr_round_down(region->memory.start, BLOCK) + block * BLOCK;

    return hrr_lesser(hrr_greater(start, region->memory.start), end_of(region));
}

static bool is_known(const struct hrr_region *region, size_t block)
{
    return !hrr_hash_equal(region->hashes[block], unknown);
}

/* Leaves the block with a hash only if it is equal to its shadow. */
static void sift_block(const struct hrr_region *region, size_t block)
{
    uint64_t start = start_of(region, block);
    size_t size = start_of(region, block + 1) - start;
    const uint8_t *copy = region->shadow + (start - region->memory.start);

    if (!is_known(region, block)) {
        if (memcmp(hrr_memory_at(start), copy, size) == 0)
            region->hashes[block] = hrr_hash_bytes(copy, size);
    } else if (!hrr_hash_equal(hrr_hash_bytes(hrr_memory_at(start), size), region->hashes[block])) {
        region->hashes[block] = unknown;
    }
}

struct sifting {
    const struct hrr_region *region;
    atomic_size_t next_block;
};

static void *sift_blocks(void *context)
{
    struct sifting *sifting = context;
    size_t count = block_count(sifting->region);

    for (size_t first; (first = atomic_fetch_add(&sifting->next_block, BLOCKS_AT_ONCE)) < count;)
        for (size_t block = first; block < hrr_lesser(first + BLOCKS_AT_ONCE, count); block++)
            sift_block(sifting->region, block);
    return NULL;
}

/* Without memory or a thread, the comparison is only slower. */
void hrr_sieve_sift(struct hrr_region *region)
{
    struct sifting sifting = {.region = region};
    pthread_t helper;

    if (region->doubtful) {
        free(region->hashes);
        region->hashes = NULL;
    } else if (!region->hashes && region->memory.size >= LARGE_REGION) {
        region->hashes = calloc(block_count(region), sizeof *region->hashes);
    }
    if (!region->hashes)
        return;

    bool has_helper = hrr_thread_start(&helper, sift_blocks, &sifting);
    sift_blocks(&sifting);
    if (has_helper)
        pthread_join(helper, NULL);
}

uint64_t hrr_sieve_next(const struct hrr_region *region, uint64_t *start)
{
    if (!region->hashes || *start == end_of(region))
        return end_of(region) - *start;

    size_t count = block_count(region);
    size_t block = block_at(region, *start);
    while (block < count && is_known(region, block))
        block++;
    *start = start_of(region, block);
    while (block < count && !is_known(region, block))
        block++;
    return start_of(region, block) - *start;
}

void hrr_sieve_forget(struct hrr_region *region, uint64_t start, uint64_t size)
{
    if (!region->hashes || size == 0)
        return;
    for (size_t block = block_at(region, start); block <= block_at(region, start + size - 1);
         block++)
        region->hashes[block] = unknown;
}
