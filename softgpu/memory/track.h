/* Notes, byte for byte, of what the GPU does in the ranges that a replayer tracks. */
#pragma once

#include "common/memory_check.h"
#include "softgpu/isa/isa.h"
#include "softgpu/memory/backing.h"

/* As in the bridge. Call them from outside the space. */
bool hrr_track(uint64_t address, uint64_t size, bool on);
void hrr_track_collect(void (*visit)(uint64_t address, size_t size, const uint8_t *accesses,
                                     void *context),
                       void *context);
bool hrr_track_fence(uint64_t address, uint64_t size, uint64_t tag);
struct hrr_gpu_trespass hrr_track_trespass(void);

/*
 * The notes of the tracked range that holds `address`, or NULL. Narrows `reach` to the addresses
 * for which the answer is the same. It holds while the thread stays inside the space.
 */
void *hrr_track_find(uint64_t address, struct hrr_extent *reach);

/* A program's kernel is about to access `address`. Narrows `reach` in the same way. */
void hrr_track_check_fence(uint64_t address, bool is_write, struct hrr_extent *reach);

/* The bytes must lie in the range whose notes `context` is. */
void hrr_track_note(void *context, uint64_t address, uint64_t size, enum hrr_isa_access access);
