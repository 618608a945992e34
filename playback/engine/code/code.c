#include "playback/engine/code/code.h"

#include "playback/engine/code/layout.h"
#include "playback/engine/code/register.h"
#include "playback/engine/code/replace.h"
#include "playback/engine/code/store.h"
#include "playback/engine/handles.h"

#include <stdlib.h>

struct hrr_code *hrr_code_new(struct hrr_replay *replay, struct hrr_error *error)
{
    struct hrr_code *code = calloc(1, sizeof *code);

    if (!code) {
        hrr_fail_memory(error);
        return NULL;
    }
    /* The runtime keeps pointers into this, so it lasts as long as the worker. */
    replay->code = code;
    code->replay = replay;
    if (hrr_modules_index(replay->process, &code->objects, error) &&
        hrr_code_read_layouts(code, error) && hrr_code_plan_replacements(code, error) &&
        hrr_code_register(code, error))
        return code;
    return NULL;
}

bool hrr_code_is_stub(const struct hrr_replay *replay, uint64_t kernel)
{
    const struct hrr_kernel_layout *layout = hrr_code_layout(replay->code, kernel);
    uint64_t recorded = layout ? layout->handle : 0;
    uint64_t live;

    /* hipGetFuncBySymbol makes a hipFunction_t of a registered kernel. */
    return hrr_map_get(&replay->code->stubs, kernel) &&
           !(recorded && hrr_handles_find(replay->handles, HRR_HANDLE_FUNCTION, recorded, &live));
}

void *hrr_code_symbol(struct hrr_code *code, uint64_t variable)
{
    struct hrr_code_variable *found = hrr_map_get(&code->variables, variable);

    if (!found)
        return NULL;
    return found->is_managed ? (void *)&found->managed : found->shadow;
}

void *hrr_code_managed_address(struct hrr_code *code, uint64_t variable)
{
    const struct hrr_code_variable *found = hrr_map_get(&code->variables, variable);

    return found ? found->managed : NULL;
}
