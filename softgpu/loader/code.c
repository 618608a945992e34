#include "softgpu/loader/code.h"

#include "common/code_object/target.h"
#include "softgpu/config.h"
#include "softgpu/loader/layout.h"
#include "softgpu/memory/addresses.h"
#include "softgpu/memory/allocation.h"
#include "softgpu/memory/shortcut.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL_SUFFIX ".kd"
#define RUNTIME_PREFIX "__amd_rocclr_"
#define OLDEST_VERSION 3

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hrr_map kernels_by_address;

static bool check_target(const struct hrr_elf *elf, struct hrr_error *error)
{
    struct hrr_target code = hrr_target_of_elf(elf);
    struct hrr_target device;

    if (hrr_code_object_version(elf) < OLDEST_VERSION)
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED, "version %u is too old",
                        hrr_code_object_version(elf));
    hrr_target_parse(hrr_agents_isa(), &device);
    if (!hrr_target_runs(&device, &code))
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED, "it is for %s, and this GPU is %s",
                        hrr_target_format(&code).text, hrr_target_format(&device).text);
    return true;
}

static bool place(struct hrr_loaded_code *code, uint64_t size, struct hrr_error *error)
{
    code->backing = hrr_backing_create(code->gpu->pools, hrr_round_up(size, HRR_PAGE));
    if (code->backing)
        code->address =
            hrr_device_map(code->backing, size, HRR_MAPPING_CODE, code->gpu->pools, HRR_ALL_AGENTS);
    if (!code->address)
        return hrr_fail_memory(error);
    hrr_backing_prepare_all(code->backing);
    return true;
}

static bool is_kernel_name(const char *name, size_t length)
{
    return length > strlen(KERNEL_SUFFIX) &&
           strcmp(name + length - strlen(KERNEL_SUFFIX), KERNEL_SUFFIX) == 0;
}

static bool add_symbol(struct hrr_loaded_code *code, const struct hrr_elf *elf,
                       const struct hrr_elf_symbol *source, struct hrr_error *error)
{
    size_t length = strlen(source->name);
    bool is_kernel = is_kernel_name(source->name, length);
    uint64_t offset = source->entry.st_value;
    uint64_t size = is_kernel ? sizeof(struct hsa_kernel_descriptor) : source->entry.st_size;

    if (offset > code->backing->size || size > code->backing->size - offset)
        return hrr_fail(error, HRR_ERROR_INVALID, "the symbol %s lies outside its segments",
                        source->name);
    struct hrr_string_map_entry *entry =
        hrr_string_map_insert(&code->symbols_by_name, source->name);
    if (!entry)
        return hrr_fail_memory(error);

    struct hrr_symbol *symbol = &code->symbols[code->symbol_count++];
    *symbol = (struct hrr_symbol){
        .code = code,
        .name = entry->key,
        .name_length = (uint32_t)length,
        .address = code->address + offset,
        .size = size,
        .is_constant = !(hrr_elf_section(elf, source->entry.st_shndx).sh_flags & SHF_WRITE),
        .is_kernel = is_kernel,
        .is_runtime_kernel =
            is_kernel && strncmp(source->name, RUNTIME_PREFIX, strlen(RUNTIME_PREFIX)) == 0,
    };
    if (is_kernel)
        memcpy(&symbol->descriptor, code->backing->bytes + offset, size);
    entry->pointer = symbol;
    return true;
}

static bool add_symbols(struct hrr_loaded_code *code, const struct hrr_elf *elf,
                        struct hrr_error *error)
{
    struct hrr_elf_symbols table = hrr_elf_symbols(elf, SHT_DYNSYM);

    code->symbols = calloc(table.count + 1, sizeof(*code->symbols));
    if (!code->symbols)
        return hrr_fail_memory(error);
    for (size_t i = 0; i < table.count; i++) {
        struct hrr_elf_symbol symbol = hrr_elf_symbol(&table, i);
        bool is_defined =
            symbol.entry.st_shndx != SHN_UNDEF && symbol.entry.st_shndx < elf->header.e_shnum;

        if (is_defined && ELF64_ST_TYPE(symbol.entry.st_info) == STT_OBJECT &&
            !add_symbol(code, elf, &symbol, error))
            return false;
    }
    return true;
}

/* Only the runtime's own code object has its metadata read. */
static void find_shortcuts(struct hrr_loaded_code *code, const struct hrr_elf *elf)
{
    struct hrr_metadata *metadata = NULL;
    char name[128];

    for (size_t i = 0; i < code->symbol_count; i++) {
        struct hrr_symbol *symbol = &code->symbols[i];

        if (!symbol->is_runtime_kernel)
            continue;
        if (!metadata && !(metadata = hrr_metadata_read(elf, NULL)))
            return;
        snprintf(name, sizeof(name), "%.*s", hrr_kernel_name_length(symbol), symbol->name);

        const struct hrr_kernel_metadata *kernel = hrr_metadata_find(metadata, name);
        symbol->shortcut = kernel ? hrr_shortcut_find(kernel) : NULL;
    }
    hrr_metadata_free(metadata);
}

static bool publish_kernels(struct hrr_loaded_code *code, struct hrr_error *error)
{
    bool has_room = true;

    pthread_mutex_lock(&lock);
    for (size_t i = 0; has_room && i < code->symbol_count; i++) {
        if (code->symbols[i].is_kernel)
            has_room =
                hrr_map_put(&kernels_by_address, code->symbols[i].address, &code->symbols[i]);
    }
    pthread_mutex_unlock(&lock);
    return has_room || hrr_fail_memory(error);
}

static bool load(struct hrr_loaded_code *code, const struct hrr_elf *elf,
                 const struct hrr_string_map *externals, struct hrr_error *error)
{
    uint64_t size;

    if (!hrr_layout_measure(elf, &size, error) || !check_target(elf, error) ||
        !place(code, size, error))
        return false;

    struct hrr_layout layout = {code->backing->bytes, code->backing->size, code->address,
                                externals};
    if (!hrr_layout_fill(elf, &layout, error) || !add_symbols(code, elf, error))
        return false;
    find_shortcuts(code, elf);
    code->program = hrr_isa_program_create(hrr_softgpu.arch->isa, code->address, layout.bytes,
                                           layout.size, error);
    return code->program && publish_kernels(code, error);
}

static void withdraw(struct hrr_loaded_code *code)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < code->symbol_count; i++)
        hrr_map_remove(&kernels_by_address, code->symbols[i].address);
    pthread_mutex_unlock(&lock);
    if (code->address)
        hrr_device_unmap(code->address, HRR_MAPPING_CODE);
}

static void destroy(struct hrr_loaded_code *code)
{
    if (code->program)
        hrr_isa_program_destroy(code->program);
    hrr_backing_release(code->backing);
    hrr_string_map_free(&code->symbols_by_name);
    free(code->symbols);
    free(code);
}

struct hrr_loaded_code *hrr_code_load(struct hrr_agent *gpu, const void *bytes, size_t size,
                                      const struct hrr_string_map *externals,
                                      struct hrr_error *error)
{
    struct hrr_elf elf;

    if (!hrr_elf_open(&elf, bytes, size, error))
        return NULL;
    struct hrr_loaded_code *code = calloc(1, sizeof(*code));
    if (!code) {
        hrr_fail_memory(error);
        return NULL;
    }
    code->references = 1;
    code->gpu = gpu;
    if (load(code, &elf, externals, error))
        return code;
    withdraw(code);
    destroy(code);
    return NULL;
}

void hrr_code_unload(struct hrr_loaded_code *code)
{
    withdraw(code);
    hrr_code_release(code);
}

const struct hrr_symbol *hrr_code_acquire_kernel(uint64_t address)
{
    pthread_mutex_lock(&lock);
    const struct hrr_symbol *kernel = hrr_map_get(&kernels_by_address, address);
    if (kernel)
        kernel->code->references++;
    pthread_mutex_unlock(&lock);
    return kernel;
}

void hrr_code_release(struct hrr_loaded_code *code)
{
    if (--code->references == 0)
        destroy(code);
}

int hrr_kernel_name_length(const struct hrr_symbol *kernel)
{
    return (int)(kernel->name_length - strlen(KERNEL_SUFFIX));
}

const void *hrr_code_host_address(uint64_t address)
{
    struct hrr_mapping mapping;

    if (!hrr_space_find(address, &mapping) || mapping.kind != HRR_MAPPING_CODE)
        return NULL;
    return mapping.backing->bytes + (address - mapping.address);
}
