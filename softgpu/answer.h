/* Replies to HSA's queries, whose callers provide exactly as many bytes as the attribute has. */
#pragma once

#include "softgpu/abi/system.h"

#include <string.h>

static inline enum hsa_status hrr_answer_bytes(void *answer, const void *bytes, size_t size)
{
    memcpy(answer, bytes, size);
    return HSA_OK;
}

static inline enum hsa_status hrr_answer_bool(void *answer, bool value)
{
    return hrr_answer_bytes(answer, &value, sizeof(value));
}

static inline enum hsa_status hrr_answer_u16(void *answer, uint16_t value)
{
    return hrr_answer_bytes(answer, &value, sizeof(value));
}

static inline enum hsa_status hrr_answer_u32(void *answer, uint32_t value)
{
    return hrr_answer_bytes(answer, &value, sizeof(value));
}

static inline enum hsa_status hrr_answer_u64(void *answer, uint64_t value)
{
    return hrr_answer_bytes(answer, &value, sizeof(value));
}
