#include "playback/engine/apis.h"

#include "common/code_object/target.h"
#include "model/api/lookup.h"
#include "model/api/type.h"
#include "playback/engine/hip.h"
#include "playback/engine/values/repeat.h"
#include "playback/options.h"

#include <hrr/archive.h>
#include <stdlib.h>

static bool holds_callback(const struct hrr_type *type)
{
    if (type->shape == HRR_SHAPE_POINTER)
        return holds_callback(type->element);
    for (size_t i = 0; type->shape == HRR_SHAPE_STRUCT && i < type->length; i++) {
        if (holds_callback(type->fields[i].type))
            return true;
    }
    return type->shape == HRR_SHAPE_CALLBACK;
}

static bool is_dropped(const struct hrr_replay_options *options, int number)
{
    for (size_t i = 0; i < options->drop.count; i++) {
        if (hrr_function_find(options->drop.items[i]) == number)
            return true;
    }
    return false;
}

static bool is_barred(const struct hrr_replay *replay, unsigned number)
{
    for (int device = 0; device < replay->device_count; device++) {
        const char *processor = replay->targets[device].processor;

        /* On the recorded kind of GPU, the recording knows better what can be reached. */
        if (hrr_function_is_bound(number, "unreplayable", processor) ||
            (!replay->same_devices && hrr_function_is_bound(number, "unreachable", processor)))
            return true;
    }
    return false;
}

static bool may_be_routine(const struct hrr_function *function,
                           const struct hrr_signature *signature, uint32_t plain_parameters)
{
    return (!function->effect || function->effect == HRR_EFFECT_CONFIGURE_LAUNCH) &&
           !function->replay_hook && !(function->traits & HRR_TRAIT_POLL) &&
           hrr_returns_status(signature) &&
           plain_parameters == (1U << signature->arguments->length) - 1;
}

struct hrr_api_use hrr_api_use_of(const struct hrr_replay *replay, const char *name)
{
    struct hrr_api_use use = {.number = hrr_function_find(name)};
    const struct hrr_signature *signature;
    const struct hrr_function *function;

    if (use.number < 0)
        return use;
    function = &hrr_functions[use.number];
    use.dropped = is_dropped(replay->options, use.number);
    use.barred = is_barred(replay, (unsigned)use.number);
    /* Values bind by name, so the plain form of a renamed function serves as well. */
    if (!hrr_hip_has((unsigned)use.number) && !function->per_thread && hrr_hip_has(function->base))
        use.number = function->base;
    signature = &replay->release->signatures[use.number];
    use.takes_callback = holds_callback(signature->arguments);
    use.plain_parameters = hrr_repeat_plain_parameters(signature->arguments);
    use.may_be_routine =
        may_be_routine(&hrr_functions[use.number], signature, use.plain_parameters);
    return use;
}

bool hrr_apis_bind(struct hrr_replay *replay, struct hrr_error *error)
{
    const struct hrr_process_info *info = hrr_process_info(replay->process);

    replay->apis = calloc((size_t)info->api_count + 1, sizeof *replay->apis);
    if (!replay->apis)
        return hrr_fail_memory(error);
    for (size_t i = 0; i < info->api_count; i++)
        replay->apis[i] = hrr_api_use_of(replay, info->api_names[i]);
    return true;
}
