#include "runtime/code/registry.h"

#include "runtime/lock.h"
#include "runtime/session.h"

#include <stdatomic.h>
#include <stdlib.h>

static struct hrr_lock lock = HRR_LOCK_INIT;
static struct hrr_map modules;
static struct hrr_map symbols;
/* Among the runtime's own small blocks, thousands of ours would slow its start. */
static struct hrr_arena symbol_arena;
static struct hrr_symbol *spare_symbols;
static bool any_unindexed;
static uint32_t last_serial;
static _Atomic uint64_t generation = 1;

void hrr_module_clear(struct hrr_module *module)
{
    for (struct hrr_code_object *code = module->code_objects; code; code = code->next)
        hrr_metadata_free(code->metadata);
    hrr_map_free(&module->loaded_earlier);
    hrr_arena_free(&module->arena);
}

void hrr_module_free(struct hrr_module *module)
{
    if (module)
        hrr_module_clear(module);
    free(module);
}

void hrr_registry_lock(void)
{
    hrr_lock(&lock);
}

void hrr_registry_unlock(void)
{
    hrr_unlock(&lock);
}

uint64_t hrr_registry_generation(void)
{
    return generation;
}

static void forget_notes(struct hrr_module *module)
{
    if (!module->id)
        return;
    module->id = 0;
    module->devices_covered = 0;
    module->code_objects = NULL;
    module->loader_was_asked = false;
    for (struct hrr_symbol *symbol = module->symbols; symbol; symbol = symbol->next)
        symbol->kernel = NULL;
}

void hrr_registry_after_fork(void)
{
    for (struct hrr_map_entry *entry = hrr_map_next(&modules, NULL); entry;
         entry = hrr_map_next(&modules, entry))
        forget_notes(entry->pointer);
    generation++;
    hrr_unlock(&lock);
}

struct hrr_module *hrr_registry_find_module(const void *handle)
{
    return hrr_map_get(&modules, (uintptr_t)handle);
}

static void index_symbol(struct hrr_symbol *symbol)
{
    struct hrr_map_entry *entry = hrr_map_insert(&symbols, (uintptr_t)symbol->handle);

    /* Many modules register one inline kernel's stub. The runtime keeps the first too. */
    if (!entry)
        hrr_capture_out_of_memory();
    else if (!entry->pointer || ((struct hrr_symbol *)entry->pointer)->serial > symbol->serial)
        entry->pointer = symbol;
}

static void index_modules(void)
{
    for (struct hrr_map_entry *entry = hrr_map_next(&modules, NULL); entry;
         entry = hrr_map_next(&modules, entry)) {
        struct hrr_module *module = entry->pointer;

        for (struct hrr_symbol *symbol = module->symbols; symbol && module->has_unindexed;
             symbol = symbol->next)
            index_symbol(symbol);
        module->has_unindexed = false;
    }
    any_unindexed = false;
}

struct hrr_symbol *hrr_registry_find_symbol(const void *handle)
{
    if (any_unindexed)
        index_modules();
    return hrr_map_get(&symbols, (uintptr_t)handle);
}

struct hrr_module *hrr_registry_find_noted(uint64_t id)
{
    const struct hrr_map_entry *entry = NULL;

    while ((entry = hrr_map_next(&modules, entry)) &&
           ((struct hrr_module *)entry->pointer)->id != id)
        continue;
    return entry ? entry->pointer : NULL;
}

void hrr_registry_remove_module(const void *handle)
{
    struct hrr_module *module = hrr_registry_find_module(handle);

    if (!module)
        return;
    hrr_map_remove(&modules, (uintptr_t)handle);
    while (module->symbols) {
        struct hrr_symbol *symbol = module->symbols;

        module->symbols = symbol->next;
        if (hrr_map_get(&symbols, (uintptr_t)symbol->handle) == symbol)
            hrr_map_remove(&symbols, (uintptr_t)symbol->handle);
        if (symbol->kind == HRR_SYMBOL_MANAGED && symbol->variable)
            symbol->variable->is_unloaded = true;
        free(symbol->details);
        symbol->next = spare_symbols;
        spare_symbols = symbol;
    }
    generation++;
    hrr_module_free(module);
}

void hrr_registry_add_module(const void *handle, struct hrr_module *module)
{
    hrr_registry_remove_module(handle);
    if (!module || !hrr_map_put(&modules, (uintptr_t)handle, module)) {
        hrr_module_free(module);
        hrr_capture_out_of_memory();
    }
}

static struct hrr_symbol *copy_symbol(const struct hrr_symbol *symbol)
{
    struct hrr_symbol *copy = spare_symbols;

    if (copy)
        spare_symbols = copy->next;
    else
        copy = hrr_arena_alloc(&symbol_arena, sizeof *copy);
    if (!copy)
        return NULL;
    *copy = *symbol;
    if (symbol->details) {
        copy->details = malloc(sizeof *copy->details);
        if (!copy->details)
            return NULL;
        *copy->details = *symbol->details;
    }
    return copy;
}

void hrr_registry_add_symbol(const struct hrr_symbol *symbol)
{
    struct hrr_module *module = symbol->module;
    struct hrr_symbol *copy = copy_symbol(symbol);

    if (!copy) {
        hrr_capture_out_of_memory();
        return;
    }
    copy->next = module->symbols;
    copy->serial = ++last_serial;
    module->symbols = copy;
    /* A process that never launches, as many that load a framework do not, needs no index. */
    if (module->id)
        index_symbol(copy);
    else
        any_unindexed = module->has_unindexed = true;
}
