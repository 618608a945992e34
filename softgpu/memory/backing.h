/*
 * The bytes of device memory, wherever they are mapped. Fresh ones hold a pattern, which is
 * written when they are first needed, so memory that is never touched costs the host nothing.
 */
#pragma once

#include "common/arithmetic.h"
#include "softgpu/agent.h"

#include <hrr/error.h>

#define HRR_FRESH_BYTE 0xcd

struct hrr_backing {
    atomic_uint references;
    struct hrr_pool *pool; /* that counts it. NULL if it came from another process */
    uint64_t size;
    uint8_t *bytes; /* moves when it is first shared, so use it only inside a view */
    int descriptor; /* of the file that holds the bytes once they are shared, or -1 */
    atomic_size_t blank_chunks;
    atomic_bool is_chunk_ready[];
};

struct hrr_extent {
    uint64_t start;
    uint64_t end;
};

static inline struct hrr_extent hrr_extent_overlap(struct hrr_extent first,
                                                   struct hrr_extent second)
{
    return (struct hrr_extent){hrr_greater(first.start, second.start),
                               hrr_lesser(first.end, second.end)};
}

/* Returns NULL if the pool or the host lacks the memory. */
struct hrr_backing *hrr_backing_create(struct hrr_pool *pool, uint64_t size);

/* Maps what another process has shared. It takes over `descriptor`, even if it fails. */
struct hrr_backing *hrr_backing_import(int descriptor, struct hrr_error *error);

struct hrr_backing *hrr_backing_retain(struct hrr_backing *backing);
void hrr_backing_release(struct hrr_backing *backing);

/* The offsets around `offset` whose bytes are ready for use. */
struct hrr_extent hrr_backing_prepare(struct hrr_backing *backing, uint64_t offset);
void hrr_backing_prepare_all(struct hrr_backing *backing);

/* Gives it a descriptor. Its bytes move, so no other thread may be using them. */
bool hrr_backing_move_to_file(struct hrr_backing *backing, struct hrr_error *error);
