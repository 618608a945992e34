/*
 * Which bytes are undefined: nothing has written them, or they came from such bytes. Each has the
 * value that it would have if unwritten memory held HRR_POISON (twins.h). It takes memory only for
 * the pages that are partly undefined. A process has one address space, so it has one shadow.
 */
#pragma once

#include "common/gpu_observer.h"

/* A NaN in every floating-point type, and a large positive integer. */
#define HRR_POISON 0x7fff7fffU

/* An origin names the load that first read unwritten bytes. 0 is none. */
#define HRR_ORIGIN_COMPUTED 1U /* a flag: they have been through arithmetic since */

struct hrr_shadow_byte {
    bool is_undefined;
    uint8_t value;
    uint32_t origin; /* 0 if no kernel has read it yet */
};

/* These take the lock themselves. */
extern const struct hrr_gpu_shadow hrr_shadow;

/* The other functions need it held. Unlocking returns false once memory has run out. */
void hrr_shadow_lock(void);
bool hrr_shadow_unlock(void);

bool hrr_shadow_is_defined(uint64_t address, uint64_t size);
void hrr_shadow_mark(uint64_t address, uint64_t size, bool is_written);
struct hrr_shadow_byte hrr_shadow_get(uint64_t address);
void hrr_shadow_set(uint64_t address, uint8_t value, uint32_t origin);

/* The loads of one instruction in one dispatch share the origin of the first. */
uint32_t hrr_origin_of(const struct hrr_item_access *load);
struct hrr_item_access hrr_origin_load(uint32_t origin);
