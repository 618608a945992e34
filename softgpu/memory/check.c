#include "softgpu/memory/check.h"

#include "common/range_map.h"
#include "softgpu/memory/addresses.h"

#include <pthread.h>
#include <stdlib.h>

#define ALIVE UINT64_MAX

struct declaration {
    uint64_t tag;
    uint64_t death; /* by hrr_space_clock. A mapping that was born later never held it */
};

struct listeners {
    void (*report)(const struct hrr_gpu_fault *fault, void *context);
    void *report_context;
    void (*touched)(const struct hrr_touch *touch, void *context);
    void *touched_context;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hrr_range_map declarations;

/* Changes only while the space is paused, so that no thread is in a listener that has gone. */
static struct listeners listeners;

static const struct declaration *declaration_of(const struct hrr_range *range)
{
    return range->pointer;
}

bool hrr_check_declare(uint64_t address, uint64_t size, uint64_t tag)
{
    struct declaration *declaration = malloc(sizeof(*declaration));

    if (!declaration)
        return false;
    *declaration = (struct declaration){tag, ALIVE};
    pthread_mutex_lock(&lock);
    hrr_range_map_remove_overlaps(&declarations, address, size, free);
    bool is_added = hrr_range_map_insert(&declarations, address, size, declaration, NULL) != NULL;
    pthread_mutex_unlock(&lock);
    if (!is_added)
        free(declaration);
    return is_added;
}

void hrr_check_retire(uint64_t address)
{
    pthread_mutex_lock(&lock);
    struct hrr_range *range = hrr_range_map_floor(&declarations, address);
    if (range && range->start == address && declaration_of(range)->death == ALIVE)
        ((struct declaration *)range->pointer)->death = hrr_space_clock();
    pthread_mutex_unlock(&lock);
}

void hrr_check_on_fault(void (*report)(const struct hrr_gpu_fault *fault, void *context),
                        void *context)
{
    hrr_space_pause();
    listeners.report = report;
    listeners.report_context = context;
    hrr_space_resume();
}

void hrr_check_watch(void (*touched)(const struct hrr_touch *touch, void *context), void *context)
{
    hrr_space_pause();
    listeners.touched = touched;
    listeners.touched_context = context;
    hrr_space_resume();
}

static bool was_ever_declared(const struct hrr_mapping *mapping)
{
    uint64_t end = mapping->address + mapping->size;
    struct hrr_range *range = hrr_range_map_overlap(&declarations, mapping->address, mapping->size);

    for (; range && range->start < end; range = hrr_range_map_next(&declarations, range)) {
        if (declaration_of(range)->death >= mapping->birth)
            return true;
    }
    return false;
}

bool hrr_check_allows(const struct hrr_mapping *mapping, uint64_t address, struct hrr_extent *reach)
{
    /* Next to a declared global or signal lie constants and other signals that kernels need. */
    if (mapping->kind == HRR_MAPPING_CODE || mapping->kind == HRR_MAPPING_INTERNAL)
        return true;
    pthread_mutex_lock(&lock);
    const struct hrr_range *range = hrr_range_map_find(&declarations, address);
    bool is_alive = range && declaration_of(range)->death == ALIVE;
    if (is_alive)
        *reach = hrr_extent_overlap(*reach,
                                    (struct hrr_extent){range->start, range->start + range->size});
    bool is_allowed = is_alive || !was_ever_declared(mapping);
    pthread_mutex_unlock(&lock);
    return is_allowed;
}

bool hrr_check_is_watching(void)
{
    return listeners.touched != NULL;
}

void hrr_check_touch(const struct hrr_touch *touch)
{
    listeners.touched(touch, listeners.touched_context);
}

static const struct hrr_range *nearest_declaration(uint64_t address)
{
    const struct hrr_range *below = hrr_range_map_floor(&declarations, address);
    const struct hrr_range *above = hrr_range_map_ceiling(&declarations, address);

    if (!below || !above)
        return below ? below : above;
    return hrr_distance(address, below->start, below->size) <= above->start - address ? below
                                                                                      : above;
}

/* An access that starts in an allocation and runs off its end belongs to that one. */
static const struct hrr_range *declaration_to_blame(const struct hrr_gpu_fault *fault)
{
    const struct hrr_range *range = nearest_declaration(fault->address);

    if (!range || fault->allocation_size == 0 || fault->kind == HRR_GPU_FAULT_OUT_OF_BOUNDS)
        return range;
    uint64_t to_mapping =
        hrr_distance(fault->address, fault->allocation_address, fault->allocation_size);
    bool is_in_mapping = range->start - fault->allocation_address < fault->allocation_size;

    return is_in_mapping || hrr_distance(fault->address, range->start, range->size) <= to_mapping
               ? range
               : NULL;
}

void hrr_check_explain(struct hrr_gpu_fault *fault, uint64_t refused)
{
    pthread_mutex_lock(&lock);
    const struct hrr_range *range = declaration_to_blame(fault);
    if (range) {
        fault->allocation_address = range->start;
        fault->allocation_size = range->size;
        fault->allocation_tag = declaration_of(range)->tag;
        if (declaration_of(range)->death != ALIVE && refused - range->start < range->size)
            fault->kind = HRR_GPU_FAULT_FREED;
    }
    pthread_mutex_unlock(&lock);
}

bool hrr_check_report(const struct hrr_gpu_fault *fault)
{
    hrr_space_enter();
    struct listeners current = listeners;
    hrr_space_leave();
    if (current.report)
        current.report(fault, current.report_context);
    return current.report != NULL;
}
