/*
 * The bytes of the memory that the driver provides, wherever they are mapped. Fresh device memory
 * holds a pattern, which is written when it is first needed, so what is never touched costs the
 * host nothing.
 */
#pragma once

#include "softgpu/memory/addresses.h"

#include <stdatomic.h>

#define HRR_FRESH_BYTE 0xcd

/* It follows the bytes, so that every process that shares them sees it too. */
struct hrr_backing_label {
    uint64_t size;
    uint32_t gpu_id;
    uint32_t flags;     /* that it was allocated with */
    uint32_t ipc_flags; /* these three are the runtime's: we only keep them */
    uint32_t metadata_size;
    uint32_t metadata[64];
};

struct hrr_backing {
    uint64_t size;
    uint8_t *bytes;
    struct hrr_backing_label *label;
    struct hrr_backing_progress *progress;
    atomic_uint references;
    int descriptor; /* of the file that holds the bytes once they are shared, or -1 */
    uint64_t inode;
};

/* `size` is whole pages. Without the pattern it holds zeros. NULL if the host lacks the memory. */
struct hrr_backing *hrr_backing_create(uint64_t size, bool has_pattern);

/* Moves the bytes into a file, and returns its descriptor, or -1. Nothing may be using them. */
int hrr_backing_share(struct hrr_backing *backing);

/* What this process or another has shared, or NULL. `descriptor` stays the caller's. */
struct hrr_backing *hrr_backing_import(int descriptor);

struct hrr_backing *hrr_backing_retain(struct hrr_backing *backing);
void hrr_backing_release(struct hrr_backing *backing);

/* The offsets around `offset` whose bytes are ready for use. */
struct hrr_extent hrr_backing_prepare(struct hrr_backing *backing, uint64_t offset);
void hrr_backing_prepare_all(struct hrr_backing *backing);

/* Puts the pattern back. */
void hrr_backing_refresh(struct hrr_backing *backing, struct hrr_extent offsets);
