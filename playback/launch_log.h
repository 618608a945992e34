/*
 * What each launch read and wrote, which a worker writes to a file and --compare then reads.
 *
 * Nothing in it depends on addresses. Memory is named by its base, which is the pointer argument
 * that leads to it or else its variable or allocation, and is cut into blocks from there.
 */
#pragma once

#include "playback/position.h"

#include <stdbool.h>

#define HRR_LOG_BLOCK 1024

/* A base below this is an argument's number, shifted left by 16, plus an offset in it. */
#define HRR_LOG_OTHER_BASE (UINT64_C(1) << 63)

struct hrr_block_name {
    uint64_t base;
    int64_t offset;
};

struct hrr_logged_input {
    struct hrr_block_name name;
    uint64_t mask_hash; /* of which bytes were read */
    uint64_t hash;
};

struct hrr_logged_output {
    struct hrr_block_name name;
    uint8_t mask[HRR_LOG_BLOCK / 8];
    uint8_t bytes[HRR_LOG_BLOCK];
};

/* Its inputs follow it, and then its outputs, each in the order of their names. */
struct hrr_logged_launch {
    struct hrr_position position;
    uint64_t kernel;
    uint64_t argument_hash;
    uint64_t output_hash;
    uint64_t input_count;
    uint64_t output_count;
    /* If not, inputs are unknown, a mask shows only changes, and a block has its other bytes too.
     */
    bool is_exact;
};

/* For qsort, on inputs or outputs. */
static inline int hrr_block_order(const void *first, const void *second)
{
    const struct hrr_block_name *left = first;
    const struct hrr_block_name *right = second;

    if (left->base != right->base)
        return left->base < right->base ? -1 : 1;
    return (left->offset > right->offset) - (left->offset < right->offset);
}
