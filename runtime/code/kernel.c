#include "runtime/code/kernel.h"

#include "archive/writer.h"
#include "runtime/code/module.h"
#include "runtime/code/recovery.h"
#include "runtime/code/variable.h"
#include "runtime/devices.h"
#include "runtime/session.h"
#include "runtime/thread.h"

enum {
    CACHE_BITS = 6
};

/* Spares a launch the lock. */
struct cache {
    uint64_t generation;
    size_t device_count;
    struct cached {
        const void *handle;
        const struct hrr_capture_kernel *kernel;
    } entries[1 << CACHE_BITS];
};

static HRR_THREAD_LOCAL struct cache cache;
static struct hrr_arena kernels;
static uint64_t last_id;

void hrr_kernel_after_fork(void)
{
    last_id = 0;
}

static void put_arguments(struct hrr_encoder *note, const struct hrr_kernel_metadata *metadata)
{
    hrr_put_list(note);
    for (size_t i = 0; i < metadata->argument_count; i++) {
        hrr_put_record(note);
        hrr_put_unsigned(hrr_put_key(note, "offset"), metadata->arguments[i].offset);
        hrr_put_unsigned(hrr_put_key(note, "size"), metadata->arguments[i].size);
        hrr_put_string(hrr_put_key(note, "kind"), metadata->arguments[i].kind);
        hrr_put_end(note);
    }
    hrr_put_end(note);
}

static struct hrr_capture_kernel *create(const struct hrr_kernel_metadata *metadata)
{
    size_t count = metadata ? metadata->argument_count : 0;
    struct hrr_capture_kernel *kernel =
        hrr_arena_alloc(&kernels, sizeof *kernel + count * sizeof kernel->arguments[0]);

    if (!kernel)
        return NULL;
    kernel->id = ++last_id;
    kernel->is_described = metadata != NULL;
    kernel->argument_count = count;
    for (size_t i = 0; i < count; i++) {
        const struct hrr_kernel_argument *argument = &metadata->arguments[i];
        size_t end = (size_t)argument->offset + argument->size;

        kernel->arguments[i] = (struct hrr_argument_place){argument->offset, argument->size};
        if (end > kernel->packed_size)
            kernel->packed_size = end;
    }
    return kernel;
}

static void note_kernel(struct hrr_symbol *symbol)
{
    const struct hrr_kernel_metadata *metadata = hrr_module_describe(symbol->module, symbol->name);
    struct hrr_encoder note = {0};

    symbol->kernel = create(metadata);
    if (!symbol->kernel) {
        hrr_capture_out_of_memory();
        return;
    }
    hrr_put_unsigned(hrr_put_key(&note, "id"), symbol->kernel->id);
    hrr_put_string(hrr_put_key(&note, "name"), symbol->name);
    hrr_put_unsigned(hrr_put_key(&note, "module"), symbol->module->id);
    hrr_put_opaque(hrr_put_key(&note, "handle"), (uintptr_t)symbol->handle);
    if (metadata)
        put_arguments(hrr_put_key(&note, "arguments"), metadata);
    hrr_writer_note(hrr_capture_writer(), "kernel", &note);
}

static const struct hrr_capture_kernel *find_in_registry(const void *handle)
{
    const struct hrr_capture_kernel *kernel = NULL;

    hrr_registry_lock();
    struct hrr_symbol *symbol = hrr_registry_find_symbol(handle);
    if (symbol && symbol->kind == HRR_SYMBOL_KERNEL) {
        if (hrr_module_use(symbol->module))
            hrr_variable_note_managed(symbol->module);
        symbol = hrr_recover_registered_code(symbol);
    }
    if (symbol && symbol->kind == HRR_SYMBOL_KERNEL) {
        if (!symbol->kernel)
            note_kernel(symbol);
        kernel = symbol->kernel;
    }
    hrr_registry_unlock();
    return kernel;
}

static struct cached *cache_entry(const void *handle)
{
    uint64_t generation = hrr_registry_generation();
    size_t device_count = hrr_devices_used_count();

    if (cache.generation != generation || cache.device_count != device_count)
        cache = (struct cache){.generation = generation, .device_count = device_count};
    return &cache.entries[(uintptr_t)handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CACHE_BITS)];
}

const struct hrr_capture_kernel *hrr_kernel_find(const void *handle)
{
    struct cached *entry = cache_entry(handle);

    if (entry->handle != handle || !entry->kernel)
        *entry = (struct cached){handle, find_in_registry(handle)};
    return entry->kernel;
}

const struct hrr_capture_kernel *hrr_kernel_find_cached(const void *handle)
{
    const struct cached *entry = cache_entry(handle);

    return entry->handle == handle ? entry->kernel : NULL;
}
