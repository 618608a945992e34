#include "runtime/routine.h"

#include "archive/writer.h"
#include "common/array.h"
#include "generated/hrr_invoke.h"
#include "runtime/interpose/hip_library.h"
#include "runtime/interpose/survey.h"
#include "runtime/launch_keys.h"
#include "runtime/memory/memory.h"
#include "runtime/plan.h"
#include "runtime/printed.h"
#include "runtime/readable.h"
#include "runtime/session.h"
#include "runtime/status.h"

#include <stdlib.h>

/* By words of this size, since a wider load of what has just been stored would stall. */
typedef uint32_t __attribute__((may_alias)) word;

struct routine {
    uint64_t key; /* by which the stream repeats it; 0 if there is nothing to repeat */
    struct hrr_capture_call call;
    size_t input_count;
    size_t output_count;
    struct input {
        uint32_t offset; /* in the arguments */
        word value;
    } inputs[16];
    struct output {
        uint32_t offset; /* of the pointer */
        uint32_t word_count;
        word words[4];
    } outputs[4];
};

/* For the first functions that a thread repeats. */
struct hrr_routines {
    uint8_t count;
    uint8_t places[HRR_API_COUNT]; /* in `items`, plus one; 0 for none */
    struct routine items[32];
};

static struct routine *routine_of(const struct hrr_capture_thread *thread, unsigned api)
{
    unsigned place = thread->routines ? thread->routines->places[api] : 0;

    return place ? &thread->routines->items[place - 1] : NULL;
}

static word input_at(const void *arguments, uint32_t offset)
{
    return *(const word *)((const char *)arguments + offset);
}

static const word *words_of(const struct output *output, const void *arguments)
{
    return *(const word *const *)((const char *)arguments + output->offset);
}

/* Anywhere else, it would take a system call to know that it can be read. */
static bool is_on_stack(const struct output *output, const void *arguments)
{
    return hrr_is_on_stack(words_of(output, arguments), output->word_count * sizeof(word));
}

static bool add_input(struct routine *routine, const void *arguments, uint32_t offset)
{
    if (routine->input_count == HRR_COUNT(routine->inputs))
        return false;
    routine->inputs[routine->input_count++] = (struct input){offset, input_at(arguments, offset)};
    return true;
}

static bool take_inputs(struct routine *routine, const struct hrr_capture_call *call)
{
    routine->input_count = 0;
    for (const struct hrr_step *step = call->plan->on_entry; step->kind != HRR_STEP_STOP; step++) {
        if (step->kind == HRR_STEP_MARK || step->kind == HRR_STEP_PLACE)
            continue;
        if (step->kind > HRR_STEP_SIGNED || !add_input(routine, call->arguments, step->offset) ||
            (step->kind == HRR_STEP_LONG &&
             !add_input(routine, call->arguments, step->offset + (uint32_t)sizeof(word))))
            return false;
    }
    return true;
}

static bool take_outputs(struct routine *routine, const struct hrr_capture_call *call)
{
    routine->output_count = 0;
    for (const struct hrr_step *step = call->plan->on_success; step->kind != HRR_STEP_STOP;
         step++) {
        struct output *output = &routine->outputs[routine->output_count];

        if (step->kind == HRR_STEP_MARK || step->kind == HRR_STEP_STATUS)
            continue;
        if (step->kind != HRR_STEP_FOLLOW || step->size > sizeof output->words ||
            routine->output_count++ == HRR_COUNT(routine->outputs))
            return false;
        *output = (struct output){.offset = step->offset, .word_count = step->size / sizeof(word)};
        if (!is_on_stack(output, call->arguments))
            return false;
        memcpy(output->words, words_of(output, call->arguments), step->size);
        step += step->count;
    }
    return true;
}

/* Whether recording it takes nothing but its values. */
static bool is_simple(const struct hrr_function *function)
{
    return (!function->effect || function->effect == HRR_EFFECT_CONFIGURE_LAUNCH) &&
           !function->capture_hook &&
           !(function->traits & (HRR_TRAIT_CHANGES_DEVICE | HRR_TRAIT_EXPOSES));
}

/* Without memory, calls are merely recorded the long way. */
void hrr_routine_learn(const struct hrr_capture_call *call)
{
    struct hrr_capture_thread *thread = call->thread;
    bool is_launch = call->api == HRR_API_hipLaunchKernel;
    uint64_t key =
        is_launch || is_simple(call->function) ? hrr_stream_repeat_key(thread->stream) : 0;
    struct hrr_routines *routines;
    struct routine *routine;

    if (!key || !call->succeeded || call->unreplayable)
        return;
    if (!thread->routines)
        thread->routines = calloc(1, sizeof *thread->routines);
    routines = thread->routines;
    if (routines && !routines->places[call->api] && routines->count < HRR_COUNT(routines->items))
        routines->places[call->api] = ++routines->count;
    routine = routine_of(thread, call->api);
    if (!routine)
        return;
    routine->call = *call;
    if (is_launch)
        hrr_launch_key_keep(thread, call->arguments, key);
    else
        routine->key = take_inputs(routine, call) && take_outputs(routine, call) ? key : 0;
}

/* Whether nothing has come up that the long way would see to. */
static bool is_quiet(const struct hrr_capture_thread *thread, const struct routine *routine)
{
    return hrr_session_state == HRR_SESSION_RECORDING && thread->stream && !hrr_survey_is_due &&
           !thread->last_error.owed && !thread->last_error.owed_command &&
           (thread->device_is_used || routine->call.function->traits & HRR_TRAIT_LOCAL);
}

static bool entry_repeats(const struct routine *routine, const void *arguments)
{
    for (size_t i = 0; i < routine->input_count; i++) {
        if (input_at(arguments, routine->inputs[i].offset) != routine->inputs[i].value)
            return false;
    }
    for (size_t i = 0; i < routine->output_count; i++) {
        if (!is_on_stack(&routine->outputs[i], arguments))
            return false;
    }
    return true;
}

static bool return_repeats(const struct routine *routine, const void *arguments)
{
    for (size_t i = 0; i < routine->output_count; i++) {
        const struct output *output = &routine->outputs[i];
        const word *words = words_of(output, arguments);

        for (size_t j = 0; j < output->word_count; j++) {
            if (words[j] != output->words[j])
                return false;
        }
    }
    return true;
}

static uint64_t find_key(struct hrr_capture_thread *thread, const struct routine *routine,
                         const void *arguments)
{
    if (routine->call.api == HRR_API_hipLaunchKernel)
        return hrr_launch_key_find(thread, arguments);
    return routine->key && entry_repeats(routine, arguments) ? routine->key : 0;
}

enum hrr_routine_result hrr_routine_make(struct hrr_capture_thread *thread, unsigned api,
                                         void *arguments, union hrr_result *result)
{
    struct routine *routine = routine_of(thread, api);
    uint64_t key = routine && is_quiet(thread, routine) ? find_key(thread, routine, arguments) : 0;

    if (!key)
        return HRR_ROUTINE_UNKNOWN;
    thread->call = &routine->call;
    if (!hrr_stream_repeat_entry(thread->stream, key, thread->device))
        return HRR_ROUTINE_UNKNOWN;
    routine->call.arguments = arguments;
    routine->call.result = result;
    if (routine->call.function->effect == HRR_EFFECT_CONFIGURE_LAUNCH)
        hrr_capture_memory_before(&routine->call);
    hrr_invokers[api](hrr_hip_function(api), arguments, result);
    /* The stream goes away if the runtime forks within the call. */
    if (result->status == HRR_STATUS_SUCCESS && thread->stream &&
        return_repeats(routine, arguments) &&
        !(api == HRR_API_hipLaunchKernel && hrr_printed_is_pending())) {
        hrr_stream_repeat_return(thread->stream);
        return HRR_ROUTINE_RECORDED;
    }
    routine->key = 0;
    routine->call.succeeded = result->status == HRR_STATUS_SUCCESS;
    return HRR_ROUTINE_DIFFERED;
}
