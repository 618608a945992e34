#include "playback/engine/placement/plan.h"

#include "archive/notes.h"
#include "common/arithmetic.h"
#include "common/array.h"
#include "generated/hrr_api.h"
#include "model/api/hip_flags.h"
#include "model/api/lookup.h"
#include "model/api/type.h"

#include <stdlib.h>
#include <string.h>

#define ADDRESS_LIMIT (UINT64_C(1) << 47)
#define NO_DEVICE UINT64_MAX

struct address_planner {
    struct hrr_address_plan *plan;
    const struct hrr_process *process;
    struct hrr_range_map live;     /* each number is its owner: a device, or NO_DEVICE */
    struct hrr_range_map unpooled; /* pages that held other memory, or several pools' */
    struct hrr_error *error;
};

static const struct hrr_field *parameter_of(const struct hrr_function *function, unsigned role)
{
    return hrr_field_by_role(hrr_releases[0].signatures[function - hrr_functions].arguments, role);
}

static const struct hrr_value *input_of(const struct hrr_call *call,
                                        const struct hrr_function *function, unsigned role)
{
    const struct hrr_field *field = parameter_of(function, role);

    return field ? hrr_value_find(&call->inputs, field->name) : NULL;
}

enum hrr_steering hrr_steering_of(const struct hrr_function *function,
                                  const struct hrr_attachment *allocated)
{
    uint64_t address = allocated->box.start;
    uint64_t size = allocated->box.width;

    if (function->effect != HRR_EFFECT_ALLOCATE || function->traits & HRR_TRAIT_REGISTERED ||
        allocated->in_graph || address < HRR_FRAME || address >= ADDRESS_LIMIT || size == 0 ||
        size >= ADDRESS_LIMIT)
        return HRR_STEER_NOTHING;
    if (function->traits & HRR_TRAIT_RESERVES)
        return HRR_STEER_RESERVED;
    if (function->traits & HRR_TRAIT_MANAGED)
        return HRR_STEER_MANAGED;
    if (function->traits & HRR_TRAIT_PINNED)
        return HRR_STEER_PINNED;
    /* Signal memory lies among ROCr's own signals. */
    if (allocated->flags == HRR_FLAG_SIGNAL_MEMORY)
        return HRR_STEER_NOTHING;
    return parameter_of(function, HRR_ROLE_STREAM) ? HRR_STEER_POOLED : HRR_STEER_DEVICE;
}

static bool join(struct hrr_range_map *extents, uint64_t address, uint64_t size, uint64_t unit,
                 struct hrr_error *error)
{
    uint64_t start = hrr_round_down(address, unit);
    uint64_t end = hrr_round_up(address + size, unit);
    const struct hrr_range *extent;

    while ((extent = hrr_range_map_overlap(extents, start, end - start))) {
        if (extent->start <= start && extent->start + extent->size >= end)
            return true;
        start = hrr_lesser(extent->start, start);
        end = hrr_greater(extent->start + extent->size, end);
        hrr_range_map_remove(extents, extent->start);
    }
    return hrr_range_map_insert(extents, start, end - start, NULL, error) != NULL;
}

static bool compare_neighbours(struct address_planner *planner, const struct hrr_range *lower,
                               const struct hrr_range *upper)
{
    if (!lower || !upper || lower->number == upper->number ||
        (lower->start + lower->size - 1) / HRR_FRAME != upper->start / HRR_FRAME)
        return true;
    return hrr_map_insert(&planner->plan->crowded, hrr_round_down(upper->start, HRR_FRAME)) ||
           hrr_fail_memory(planner->error);
}

static bool add_live(struct address_planner *planner, uint64_t address, uint64_t size,
                     uint64_t owner)
{
    struct hrr_range_map *live = &planner->live;
    struct hrr_range *range;

    hrr_range_map_remove_overlaps(live, address, size, NULL);
    range = hrr_range_map_insert(live, address, size, NULL, planner->error);
    if (!range)
        return false;
    range->number = owner;
    return compare_neighbours(planner, hrr_range_map_floor(live, address - 1), range) &&
           compare_neighbours(planner, range, hrr_range_map_next(live, range));
}

static bool add_pooled(struct address_planner *planner, uint64_t address, uint64_t size,
                       uint64_t device)
{
    struct hrr_range_map *pooled = &planner->plan->pooled;
    const struct hrr_range *extent = hrr_range_map_overlap(pooled, address, size);
    bool is_mixed = false;

    for (; extent && extent->start < address + size; extent = hrr_range_map_next(pooled, extent))
        is_mixed |= extent->number != device;
    if (!join(pooled, address, size, HRR_PAGE, planner->error))
        return false;
    hrr_range_map_find(pooled, address)->number = device;
    return !is_mixed || join(&planner->unpooled, address, size, HRR_PAGE, planner->error);
}

static void drop_mixed_extents(struct address_planner *planner)
{
    struct hrr_range_map *pooled = &planner->plan->pooled;

    for (const struct hrr_range *next = hrr_range_map_next(pooled, NULL); next;) {
        const struct hrr_range *extent = next;

        next = hrr_range_map_next(pooled, extent);
        if (hrr_range_map_overlap(&planner->unpooled, extent->start, extent->size))
            hrr_range_map_remove(pooled, extent->start);
    }
}

static bool add_allocation(struct address_planner *planner, const struct hrr_call *call,
                           const struct hrr_function *function)
{
    struct hrr_attachment allocated;

    hrr_attachments_find(&call->after, HRR_ATTACHED_ALLOCATED, &allocated);
    enum hrr_steering kind = hrr_steering_of(function, &allocated);
    bool is_on_device = kind == HRR_STEER_DEVICE || kind == HRR_STEER_POOLED;
    uint64_t device = (uint64_t)(allocated.has_device ? allocated.device : call->device);
    uint64_t address = allocated.box.start;
    uint64_t size = allocated.box.width;

    if (kind == HRR_STEER_NOTHING)
        return true;
    if (!join(&planner->plan->extents, address, size, is_on_device ? HRR_FRAME : HRR_PAGE,
              planner->error) ||
        !add_live(planner, address, size, is_on_device ? device : NO_DEVICE))
        return false;
    return kind == HRR_STEER_POOLED
               ? add_pooled(planner, address, size, device)
               : join(&planner->unpooled, address, size, HRR_PAGE, planner->error);
}

static bool add_global(struct address_planner *planner, const struct hrr_call *call,
                       const struct hrr_function *function)
{
    struct hrr_address_plan *plan = planner->plan;
    const struct hrr_value *symbol = input_of(call, function, HRR_ROLE_SYMBOL);
    const struct hrr_field *named_by = parameter_of(function, HRR_ROLE_NAME);
    const char *name = named_by ? hrr_note_text(&call->inputs, named_by->name) : "";
    struct hrr_attachment allocated;

    hrr_attachments_find(&call->after, HRR_ATTACHED_ALLOCATED, &allocated);
    uint64_t address = allocated.box.start;
    if (symbol && symbol->kind == HRR_VALUE_VARIABLE)
        name =
            hrr_note_text(hrr_process_note(planner->process, "variable", symbol->number), "name");
    if (!*name || address < HRR_FRAME || address >= ADDRESS_LIMIT)
        return true;
    for (size_t i = 0; i < plan->global_count; i++) {
        if (plan->globals[i].address == address)
            return true;
    }

    char *kept = strdup(name);
    if (!kept || !HRR_ARRAY_RESERVE(plan->globals, plan->global_capacity, plan->global_count + 1)) {
        free(kept);
        return hrr_fail_memory(planner->error);
    }
    plan->globals[plan->global_count++] = (struct hrr_planned_global){kept, address};
    return true;
}

static bool add_call(struct address_planner *planner, const struct hrr_call *call,
                     const struct hrr_function *function)
{
    uint64_t address = hrr_value_number(input_of(call, function, HRR_ROLE_ADDRESS), 0);

    switch (function->effect) {
    case HRR_EFFECT_ALLOCATE:
        return add_allocation(planner, call, function);
    case HRR_EFFECT_FIND_GLOBAL:
        return add_global(planner, call, function);
    case HRR_EFFECT_EXPORT:
        return hrr_map_insert(&planner->plan->exported, address) || hrr_fail_memory(planner->error);
    default:
        hrr_range_map_remove(&planner->live, address);
        return true;
    }
}

/*
 * For each of the archive's functions: ours if the plan needs its calls, else NULL. A program that
 * allocates early spares the plan most of the archive, so `count` gets how many calls to read.
 */
static const struct hrr_function **choose_functions(const struct hrr_replay *replay,
                                                    uint64_t *count)
{
    const struct hrr_process_info *info = hrr_process_info(replay->process);
    const struct hrr_function **chosen = calloc(info->api_count + 1, sizeof(void *));

    *count = 0;
    for (uint32_t i = 0; chosen && i < info->api_count; i++) {
        int number = info->api_names[i] ? hrr_function_find(info->api_names[i]) : -1;
        unsigned effect = number < 0 ? 0 : hrr_functions[number].effect;
        bool adds = effect == HRR_EFFECT_ALLOCATE || effect == HRR_EFFECT_EXPORT ||
                    effect == HRR_EFFECT_FIND_GLOBAL;

        if (adds || effect == HRR_EFFECT_RELEASE)
            chosen[i] = &hrr_functions[number];
        if (adds)
            *count = hrr_greater(*count, replay->uses_end[number]);
    }
    return chosen;
}

bool hrr_address_plan_make(struct hrr_address_plan *plan, const struct hrr_replay *replay,
                           struct hrr_error *error)
{
    struct address_planner planner = {.plan = plan, .process = replay->process, .error = error};
    uint64_t count;
    const struct hrr_function **functions = choose_functions(replay, &count);

    if (!functions)
        return hrr_fail_memory(error);

    struct hrr_reader *reader = hrr_reader_open(replay->process, error);
    bool made = reader != NULL;
    const struct hrr_call *call;
    while (made && hrr_reader_skim(reader, &call, NULL) && call && call->index < count) {
        if (functions[call->api_index] && hrr_reader_decode(reader, NULL))
            made = add_call(&planner, call, functions[call->api_index]);
    }
    hrr_reader_close(reader);
    drop_mixed_extents(&planner);
    hrr_range_map_free(&planner.live);
    hrr_range_map_free(&planner.unpooled);
    free((void *)functions);
    return made;
}
