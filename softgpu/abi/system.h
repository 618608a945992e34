/*
 * The part of the HSA runtime's binary interface that libamdhip64 uses, by topic. This header has
 * what the others share, and the calls about the system as a whole.
 *
 * A handle is one 64-bit word, passed in a register, so each is declared as a pointer to our own
 * object. Names are ours but for the functions'.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HSA_EXPORT __attribute__((visibility("default")))
#define HSA_UNUSED __attribute__((unused))

struct hrr_agent;
struct hrr_pool;
struct hrr_signal;

enum hsa_status {
    HSA_OK = 0,
    HSA_FAILED = 0x1000,
    HSA_BAD_ARGUMENT = 0x1001,
    HSA_BAD_ALLOCATION = 0x1003,
    HSA_BAD_AGENT = 0x1004,
    HSA_BAD_SIGNAL = 0x1006,
    HSA_OUT_OF_RESOURCES = 0x1008,
    HSA_INCOMPATIBLE = 0x100d,
    HSA_BAD_CODE_OBJECT = 0x1010,
    HSA_BAD_SYMBOL_NAME = 0x1013,
    HSA_VARIABLE_UNDEFINED = 0x1015,
    HSA_BAD_IMAGE_FORMAT = 0x3000,
    HSA_BAD_IMAGE_SIZE = 0x3001,
    HSA_BAD_IMAGE_PITCH = 0x3002,
};

struct hsa_dim3 {
    uint32_t x;
    uint32_t y;
    uint32_t z;
};

enum hsa_system_attribute {
    HSA_SYSTEM_VERSION_MAJOR = 0,
    HSA_SYSTEM_VERSION_MINOR = 1,
    HSA_SYSTEM_TIMESTAMP = 2,
    HSA_SYSTEM_TIMESTAMP_FREQUENCY = 3,
    HSA_SYSTEM_LONGEST_WAIT = 4,
    HSA_SYSTEM_HAS_SHARED_MEMORY = 0x201,
    HSA_SYSTEM_SHARES_ALL_MEMORY = 0x202,
    HSA_SYSTEM_HAS_MWAITX = 0x203,
    HSA_SYSTEM_HAS_DMABUF = 0x204,
    HSA_SYSTEM_HAS_VIRTUAL_MEMORY = 0x205,
    HSA_SYSTEM_HAS_XNACK = 0x206,
    HSA_SYSTEM_AMD_VERSION_MAJOR = 0x207,
    HSA_SYSTEM_AMD_VERSION_MINOR = 0x208,
};

enum hsa_extension {
    HSA_EXTENSION_IMAGES = 1,
    HSA_EXTENSION_LOADER = 0x201,
};

HSA_EXPORT enum hsa_status hsa_init(void);
HSA_EXPORT enum hsa_status hsa_shut_down(void);
HSA_EXPORT enum hsa_status hsa_status_string(enum hsa_status status, const char **text);
HSA_EXPORT enum hsa_status hsa_system_get_info(enum hsa_system_attribute attribute, void *answer);
HSA_EXPORT enum hsa_status hsa_system_extension_supported(uint16_t extension, uint16_t major,
                                                          uint16_t minor, bool *supported);
HSA_EXPORT enum hsa_status hsa_system_get_major_extension_table(uint16_t extension, uint16_t major,
                                                                size_t size, void *table);
