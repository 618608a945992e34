#include "playback/engine/memory/plan.h"

#include "archive/notes.h"
#include "common/arithmetic.h"
#include "generated/hrr_api.h"
#include "model/api/lookup.h"
#include "model/api/type.h"

#include <stdlib.h>

#define ADDRESS_LIMIT (UINT64_C(1) << 47)

bool hrr_plan_suits(const struct hrr_function *function, const struct hrr_value *allocated)
{
    const uint32_t others =
        HRR_TRAIT_PINNED | HRR_TRAIT_REGISTERED | HRR_TRAIT_MANAGED | HRR_TRAIT_RESERVES;
    uint64_t address = hrr_note_number(allocated, "address");
    uint64_t size = hrr_note_number(allocated, "size");
    return function->effect == HRR_EFFECT_ALLOCATE && !(function->traits & others) &&
           !hrr_value_find(allocated, "flags") && !hrr_value_find(allocated, "in_graph") &&
           address >= HRR_PAGE && address < ADDRESS_LIMIT && size && size < ADDRESS_LIMIT;
}

static bool add_extent(struct hrr_plan *plan, const struct hrr_value *allocated, bool pooled,
                       struct hrr_error *error)
{
    uint64_t address = hrr_note_number(allocated, "address");
    uint64_t start = hrr_round_down(address, HRR_PAGE);
    uint64_t end = hrr_round_up(address + hrr_note_number(allocated, "size"), HRR_PAGE);
    uint64_t flags = pooled || start != address ? HRR_EXTENT_WHOLE : 0;
    struct hrr_range *extent;
    while ((extent = hrr_range_map_overlap(&plan->extents, start, end - start))) {
        flags |= extent->number;
        if (extent->start <= start && extent->start + extent->size >= end) {
            extent->number = flags;
            return true;
        }
        start = hrr_lesser(extent->start, start);
        end = hrr_greater(extent->start + extent->size, end);
        hrr_range_map_remove(&plan->extents, extent->start);
    }
    extent = hrr_range_map_insert(&plan->extents, start, end - start, NULL, error);
    if (extent)
        extent->number = flags;
    return extent != NULL;
}

static bool add_call(struct hrr_plan *plan, const struct hrr_call *call, unsigned number,
                     struct hrr_error *error)
{
    const struct hrr_function *function = &hrr_functions[number];
    const struct hrr_type *arguments = hrr_releases[0].signatures[number].arguments;
    const struct hrr_value *allocated = hrr_value_find(&call->after, "allocated");
    if (hrr_plan_suits(function, allocated))
        return add_extent(plan, allocated, hrr_field_by_role(arguments, HRR_ROLE_STREAM), error);

    const struct hrr_field *field = hrr_field_by_role(arguments, HRR_ROLE_ADDRESS);
    if (function->effect != HRR_EFFECT_EXPORT || !field)
        return true;
    uint64_t address = hrr_note_number(&call->inputs, field->name);
    return address >= ADDRESS_LIMIT || hrr_range_map_find(&plan->exported, address) ||
           hrr_range_map_insert(&plan->exported, address, 1, NULL, error);
}

/* For each of the archive's functions: its number if the plan needs its calls, else -1. */
static int *choose_functions(const struct hrr_process_info *info)
{
    int *numbers = calloc(info->api_count + 1, sizeof *numbers);
    for (uint32_t i = 0; numbers && i < info->api_count; i++) {
        int number = info->api_names[i] ? hrr_function_find(info->api_names[i]) : -1;
        unsigned effect = number < 0 ? 0 : hrr_functions[number].effect;
        numbers[i] = effect == HRR_EFFECT_ALLOCATE || effect == HRR_EFFECT_EXPORT ? number : -1;
    }
    return numbers;
}

/* A program that allocates early spares the plan most of the archive. */
static uint64_t count_needed_calls(const struct hrr_replay *replay, const int *numbers)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < hrr_process_info(replay->process)->api_count; i++) {
        if (numbers[i] >= 0)
            count = hrr_greater(count, replay->uses_end[numbers[i]]);
    }
    return count;
}

bool hrr_plan_make(struct hrr_plan *plan, const struct hrr_replay *replay, struct hrr_error *error)
{
    int *numbers = choose_functions(hrr_process_info(replay->process));
    if (!numbers)
        return hrr_fail_memory(error);
    struct hrr_reader *reader = hrr_reader_open(replay->process, error);
    bool made = reader != NULL;
    const struct hrr_call *call;
    uint64_t count = count_needed_calls(replay, numbers);
    while (made && hrr_reader_skim(reader, &call, NULL) && call && call->index < count) {
        int number = numbers[call->api_index];
        if (number >= 0 && hrr_reader_decode(reader, NULL))
            made = add_call(plan, call, (unsigned)number, error);
    }
    hrr_reader_close(reader);
    free(numbers);
    return made;
}

void hrr_plan_free(struct hrr_plan *plan)
{
    hrr_range_map_free(&plan->extents);
    hrr_range_map_free(&plan->exported);
}
