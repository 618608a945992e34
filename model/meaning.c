#include "model/meaning.h"

#include "archive/notes.h"
#include "model/api/lookup.h"
#include "model/api/type.h"

#include <stdlib.h>

struct hrr_meaning hrr_function_meaning(unsigned function, const struct hrr_release *release)
{
    return (struct hrr_meaning){
        .function = &hrr_functions[function],
        .signature = &release->signatures[function],
        .release = release,
        .effect = hrr_functions[function].effect,
        .traits = hrr_functions[function].traits,
    };
}

const struct hrr_release *hrr_recorded_release(const struct hrr_process *process)
{
    const struct hrr_release *release =
        hrr_release_find(hrr_note_text(hrr_note_next(process, "runtime", NULL), "release"));

    return release ? release : &hrr_releases[HRR_RELEASE_COUNT - 1];
}

struct hrr_meaning *hrr_meanings_load(const struct hrr_process *process, struct hrr_error *error)
{
    const struct hrr_process_info *info = hrr_process_info(process);
    const struct hrr_release *release = hrr_recorded_release(process);
    struct hrr_meaning *meanings = calloc((size_t)info->api_count + 1, sizeof *meanings);

    if (!meanings) {
        hrr_fail_memory(error);
        return NULL;
    }
    for (uint32_t i = 0; i < info->api_count; i++) {
        int number = hrr_function_find(info->api_names[i]);

        if (number >= 0)
            meanings[i] = hrr_function_meaning((unsigned)number, release);
    }
    return meanings;
}

const struct hrr_value *hrr_meaning_input(const struct hrr_meaning *meaning,
                                          const struct hrr_call *call, unsigned role)
{
    const struct hrr_field *field =
        meaning->signature ? hrr_field_by_role(meaning->signature->arguments, role) : NULL;

    return field ? hrr_value_find(&call->inputs, field->name) : NULL;
}

bool hrr_call_succeeded(const struct hrr_call *call)
{
    return call->returned && (call->result.kind != HRR_VALUE_ENUM || call->result.integer == 0);
}

static uint64_t find_kernel(const struct hrr_value *value)
{
    uint64_t kernel = value->kind == HRR_VALUE_KERNEL ? value->number : 0;

    for (size_t i = 0; kernel == 0 && i < hrr_value_count(value); i++)
        kernel = find_kernel(&value->list.items[i]);
    return kernel;
}

uint64_t hrr_call_kernel(const struct hrr_call *call)
{
    return find_kernel(&call->inputs);
}
