/* HSA's loader calls. The runtime builds each executable on one thread, and then only reads it. */
#include "common/file.h"
#include "common/hash.h"
#include "common/log.h"
#include "softgpu/answer.h"
#include "softgpu/config.h"
#include "softgpu/loader/code.h"

#include <stdio.h>
#include <stdlib.h>

#define KERNARG_ALIGNMENT 16

struct hrr_code_reader {
    const void *bytes; /* borrowed */
    size_t size;
};

struct hrr_executable {
    struct hrr_loaded_code *codes;
    struct hrr_string_map externals;
};

enum hsa_status hsa_code_object_reader_create_from_memory(const void *bytes, size_t size,
                                                          struct hrr_code_reader **reader)
{
    if (!bytes || size == 0)
        return HSA_BAD_ARGUMENT;
    *reader = malloc(sizeof(**reader));
    if (!*reader)
        return HSA_OUT_OF_RESOURCES;
    **reader = (struct hrr_code_reader){bytes, size};
    return HSA_OK;
}

enum hsa_status hsa_code_object_reader_destroy(struct hrr_code_reader *reader)
{
    free(reader);
    return HSA_OK;
}

enum hsa_status hsa_executable_create_alt(uint32_t profile HSA_UNUSED, uint32_t rounding HSA_UNUSED,
                                          const char *options HSA_UNUSED,
                                          struct hrr_executable **executable)
{
    *executable = calloc(1, sizeof(**executable));
    return *executable ? HSA_OK : HSA_OUT_OF_RESOURCES;
}

enum hsa_status hsa_executable_destroy(struct hrr_executable *executable)
{
    if (!executable)
        return HSA_BAD_ARGUMENT;
    for (struct hrr_loaded_code *code = executable->codes, *next; code; code = next) {
        next = code->next;
        hrr_code_unload(code);
    }
    hrr_string_map_free(&executable->externals);
    free(executable);
    return HSA_OK;
}

enum hsa_status hsa_executable_agent_global_variable_define(struct hrr_executable *executable,
                                                            struct hrr_agent *agent HSA_UNUSED,
                                                            const char *name, uint64_t address)
{
    struct hrr_string_map_entry *entry = hrr_string_map_insert(&executable->externals, name);

    if (!entry)
        return HSA_OUT_OF_RESOURCES;
    entry->number = address;
    return HSA_OK;
}

static void dump(const struct hrr_code_reader *reader)
{
    char path[sizeof(hrr_softgpu.dump_folder) + 64];
    struct hrr_error error;

    snprintf(path, sizeof(path), "%s/%s.co", hrr_softgpu.dump_folder,
             hrr_hash_format(hrr_hash_bytes(reader->bytes, reader->size)).text);
    if (!hrr_file_replace(path, reader->bytes, reader->size, 0666, &error))
        hrr_log_warning("%s", error.message);
}

static enum hsa_status status_of(const struct hrr_error *error)
{
    switch (error->code) {
    case HRR_ERROR_NO_MEMORY:
        return HSA_OUT_OF_RESOURCES;
    case HRR_ERROR_UNSUPPORTED:
        return HSA_INCOMPATIBLE;
    case HRR_ERROR_NOT_FOUND:
        return HSA_VARIABLE_UNDEFINED;
    default:
        return HSA_BAD_CODE_OBJECT;
    }
}

enum hsa_status hsa_executable_load_agent_code_object(struct hrr_executable *executable,
                                                      struct hrr_agent *agent,
                                                      struct hrr_code_reader *reader,
                                                      const char *options HSA_UNUSED,
                                                      struct hrr_loaded_code **loaded)
{
    struct hrr_error error;

    if (hrr_softgpu.dump_folder[0])
        dump(reader);
    struct hrr_loaded_code *code =
        hrr_code_load(agent, reader->bytes, reader->size, &executable->externals, &error);
    if (!code) {
        hrr_log_error("cannot load a code object: %s", error.message);
        return status_of(&error);
    }
    code->next = executable->codes;
    executable->codes = code;
    if (loaded)
        *loaded = code;
    return HSA_OK;
}

enum hsa_status hsa_executable_get_symbol_by_name(struct hrr_executable *executable,
                                                  const char *name, struct hrr_agent *const *agent,
                                                  struct hrr_symbol **symbol)
{
    for (struct hrr_loaded_code *code = executable->codes; code; code = code->next) {
        *symbol = hrr_string_map_get(&code->symbols_by_name, name);
        if (*symbol && (!agent || *agent == code->gpu))
            return HSA_OK;
    }
    return HSA_BAD_SYMBOL_NAME;
}

enum hsa_status
hsa_executable_iterate_symbols(struct hrr_executable *executable,
                               enum hsa_status (*visit)(struct hrr_executable *executable,
                                                        struct hrr_symbol *symbol, void *context),
                               void *context)
{
    enum hsa_status status = HSA_OK;

    for (struct hrr_loaded_code *code = executable->codes; code; code = code->next) {
        for (size_t i = 0; status == HSA_OK && i < code->symbol_count; i++)
            status = visit(executable, &code->symbols[i], context);
    }
    return status;
}

enum hsa_status hsa_executable_symbol_get_info(struct hrr_symbol *symbol,
                                               enum hsa_symbol_attribute attribute, void *answer)
{
    if (!symbol)
        return HSA_BAD_ARGUMENT;
    switch (attribute) {
    case HSA_SYMBOL_IS_KERNEL:
        return hrr_answer_u32(answer, symbol->is_kernel);
    case HSA_SYMBOL_NAME_LENGTH:
        return hrr_answer_u32(answer, symbol->name_length);
    case HSA_SYMBOL_NAME:
        return hrr_answer_bytes(answer, symbol->name, symbol->name_length);
    case HSA_SYMBOL_VARIABLE_SIZE:
        return hrr_answer_u32(answer, (uint32_t)symbol->size);
    case HSA_SYMBOL_IS_CONSTANT:
        return hrr_answer_bool(answer, symbol->is_constant);
    case HSA_SYMBOL_KERNARG_SIZE:
        return hrr_answer_u32(answer, symbol->descriptor.kernarg_size);
    case HSA_SYMBOL_KERNARG_ALIGNMENT:
        return hrr_answer_u32(answer, KERNARG_ALIGNMENT);
    case HSA_SYMBOL_GROUP_SEGMENT_SIZE:
        return hrr_answer_u32(answer, symbol->descriptor.group_segment_size);
    case HSA_SYMBOL_PRIVATE_SEGMENT_SIZE:
        return hrr_answer_u32(answer, symbol->descriptor.private_segment_size);
    case HSA_SYMBOL_HAS_DYNAMIC_STACK:
        return hrr_answer_bool(answer,
                               symbol->descriptor.properties & HSA_KERNEL_HAS_DYNAMIC_STACK);
    case HSA_SYMBOL_VARIABLE_ADDRESS:
    case HSA_SYMBOL_KERNEL_OBJECT:
        return hrr_answer_u64(answer, symbol->address);
    }
    return HSA_BAD_ARGUMENT;
}
