#include "softgpu/engine/code.h"

#include "common/range_map.h"
#include "softgpu/engine/loaded.h"
#include "softgpu/memory/shortcut.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define RUNTIME_PREFIX "__amd_rocclr_"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hrr_range_map cache;

static void destroy(struct hrr_gpu_code *code)
{
    hrr_map_free_objects(&code->kernels_by_address);
    hrr_isa_program_destroy(code->program);
    hrr_backing_release(code->backing);
    free(code);
}

void hrr_code_release(struct hrr_gpu_code *code)
{
    if (--code->references == 0)
        destroy(code);
}

static void forget(uint64_t address, uint64_t size)
{
    struct hrr_range *range;

    while ((range = hrr_range_map_overlap(&cache, address, size))) {
        hrr_code_release(range->pointer);
        hrr_range_map_remove(&cache, range->start);
    }
}

void hrr_code_forget_all(void)
{
    pthread_mutex_lock(&lock);
    forget(0, UINT64_MAX);
    pthread_mutex_unlock(&lock);
}

/* Looks back, page by page, for the code object that holds `address`. */
static void delimit(struct hrr_gpu_code *code, const struct hrr_mapping *mapping, uint64_t address)
{
    const uint8_t *bytes = mapping->backing ? mapping->backing->bytes + mapping->offset
                                            : hrr_host_pointer(mapping->host);
    uint64_t offset = address - mapping->address;
    uint64_t start = hrr_round_up(offset + 1, HRR_PAGE);

    while (start > 0 && !code->is_elf) {
        start -= HRR_PAGE;
        code->size = hrr_loaded_extent((struct hrr_loaded){bytes + start, mapping->size - start});
        code->is_elf = code->size > offset - start;
    }
    if (!code->is_elf) {
        start = offset;
        code->size = mapping->size - offset;
    }
    code->address = mapping->address + start;
    code->bytes = bytes + start;
    code->backing = hrr_backing_retain(mapping->backing);
}

static struct hrr_gpu_code *discover(uint64_t address)
{
    struct hrr_mapping mapping;
    struct hrr_gpu_code *code = hrr_space_find(address, &mapping) ? calloc(1, sizeof(*code)) : NULL;

    if (!code)
        return NULL;
    code->references = 1;
    delimit(code, &mapping, address);
    code->program =
        hrr_isa_program_create(hrr_softgpu.arch->isa, code->address, code->bytes, code->size, NULL);
    forget(code->address, code->size);
    if (!code->program || !hrr_range_map_insert(&cache, code->address, code->size, code, NULL)) {
        destroy(code);
        return NULL;
    }
    if (code->is_elf)
        hrr_space_add_code(code->address, code->size);
    return code;
}

static const struct hrr_shortcut *find_shortcut(struct hrr_loaded loaded, const char *name)
{
    struct hrr_metadata *metadata = hrr_loaded_metadata(loaded);
    const struct hrr_kernel_metadata *kernel = metadata ? hrr_metadata_find(metadata, name) : NULL;
    const struct hrr_shortcut *shortcut = kernel ? hrr_shortcut_find(kernel) : NULL;

    hrr_metadata_free(metadata);
    return shortcut;
}

static struct hrr_kernel *add_kernel(struct hrr_gpu_code *code, uint64_t address)
{
    struct hrr_loaded loaded = {code->bytes, code->size};
    size_t length;
    const char *name = hrr_loaded_kernel_name(loaded, address - code->address, &length);
    struct hrr_kernel *kernel = calloc(1, sizeof(*kernel) + length + 1);

    if (!kernel || !hrr_map_put(&code->kernels_by_address, address, kernel)) {
        free(kernel);
        return NULL;
    }
    memcpy(kernel->name, name, length);
    kernel->code = code;
    kernel->is_runtimes =
        !code->is_elf || strncmp(kernel->name, RUNTIME_PREFIX, strlen(RUNTIME_PREFIX)) == 0;
    if (kernel->is_runtimes)
        kernel->shortcut = find_shortcut(loaded, kernel->name);
    return kernel;
}

const struct hrr_kernel *hrr_code_acquire_kernel(uint64_t address)
{
    hrr_space_enter();
    pthread_mutex_lock(&lock);
    const struct hrr_range *cached = hrr_range_map_find(&cache, address);
    struct hrr_gpu_code *code = cached ? cached->pointer : discover(address);
    struct hrr_kernel *kernel = code ? hrr_map_get(&code->kernels_by_address, address) : NULL;
    if (code && !kernel)
        kernel = add_kernel(code, address);
    if (kernel)
        code->references++;
    pthread_mutex_unlock(&lock);
    hrr_space_leave();
    return kernel;
}
