/* HSA's loader: an executable is a set of code objects, loaded on a GPU. */
#pragma once

#include "softgpu/abi/system.h"

struct hrr_code_reader;
struct hrr_executable;
struct hrr_loaded_code;
struct hrr_symbol;

enum hsa_symbol_attribute {
    HSA_SYMBOL_IS_KERNEL = 0,
    HSA_SYMBOL_NAME_LENGTH = 1,
    HSA_SYMBOL_NAME = 2,
    HSA_SYMBOL_VARIABLE_SIZE = 9,
    HSA_SYMBOL_IS_CONSTANT = 10,
    HSA_SYMBOL_KERNARG_SIZE = 11,
    HSA_SYMBOL_KERNARG_ALIGNMENT = 12,
    HSA_SYMBOL_GROUP_SEGMENT_SIZE = 13,
    HSA_SYMBOL_PRIVATE_SEGMENT_SIZE = 14,
    HSA_SYMBOL_HAS_DYNAMIC_STACK = 15,
    HSA_SYMBOL_VARIABLE_ADDRESS = 21,
    HSA_SYMBOL_KERNEL_OBJECT = 22,
};

/* The start of the loader extension's table of functions. */
struct hsa_loader_table {
    enum hsa_status (*query_host_address)(uint64_t address, const void **host);
};

HSA_EXPORT enum hsa_status
hsa_code_object_reader_create_from_memory(const void *bytes, size_t size,
                                          struct hrr_code_reader **reader);
HSA_EXPORT enum hsa_status hsa_code_object_reader_destroy(struct hrr_code_reader *reader);
HSA_EXPORT enum hsa_status hsa_executable_create_alt(uint32_t profile, uint32_t rounding,
                                                     const char *options,
                                                     struct hrr_executable **executable);
HSA_EXPORT enum hsa_status hsa_executable_destroy(struct hrr_executable *executable);
HSA_EXPORT enum hsa_status hsa_executable_agent_global_variable_define(
    struct hrr_executable *executable, struct hrr_agent *agent, const char *name, uint64_t address);
HSA_EXPORT enum hsa_status hsa_executable_load_agent_code_object(struct hrr_executable *executable,
                                                                 struct hrr_agent *agent,
                                                                 struct hrr_code_reader *reader,
                                                                 const char *options,
                                                                 struct hrr_loaded_code **loaded);
HSA_EXPORT enum hsa_status hsa_executable_get_symbol_by_name(struct hrr_executable *executable,
                                                             const char *name,
                                                             struct hrr_agent *const *agent,
                                                             struct hrr_symbol **symbol);
HSA_EXPORT enum hsa_status
hsa_executable_iterate_symbols(struct hrr_executable *executable,
                               enum hsa_status (*visit)(struct hrr_executable *executable,
                                                        struct hrr_symbol *symbol, void *context),
                               void *context);
HSA_EXPORT enum hsa_status hsa_executable_symbol_get_info(struct hrr_symbol *symbol,
                                                          enum hsa_symbol_attribute attribute,
                                                          void *answer);
