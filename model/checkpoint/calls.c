/* A script's life, and the calls that it writes. */
#include "archive/notes.h"
#include "common/array.h"
#include "model/api/lookup.h"
#include "model/api/type.h"
#include "model/checkpoint/alone.h"
#include "model/checkpoint/values.h"

#include <stdlib.h>

/* Beside a recording's own threads, a script's have numbers that the writer never gives out. */
#define FIRST_THREAD_IN_PLACE (UINT32_C(1) << 30)

#define UNKNOWN_DEVICE UINT64_MAX

static void note_stop(const char *reason, void *context)
{
    struct hrr_script *script = context;

    hrr_fail(&script->failure, HRR_ERROR_SYSTEM, "%s", reason);
}

static bool start(struct hrr_script *script, const struct hrr_process *process,
                  struct hrr_error *error)
{
    *script = (struct hrr_script){
        .process = process,
        .meanings = hrr_meanings_load(process, error),
        .release = hrr_recorded_release(process),
        .only_device = -1,
    };
    return script->meanings != NULL;
}

bool hrr_script_create(struct hrr_script *script, const char *path,
                       const struct hrr_process *process, struct hrr_error *error)
{
    if (!start(script, process, error) ||
        !hrr_folder_create(path, NULL, HRR_EXISTING_REFUSE, error))
        return false;
    script->writer = hrr_writer_open(&(struct hrr_writer_options){.path = path,
                                                                  .functions = hrr_functions,
                                                                  .function_count = HRR_API_COUNT,
                                                                  .release = script->release,
                                                                  .is_told_time = true,
                                                                  .on_stop = note_stop,
                                                                  .context = script},
                                     error);
    return script->writer != NULL;
}

bool hrr_script_join(struct hrr_script *script, struct hrr_writer *writer,
                     struct hrr_stream *stream, const struct hrr_process *process,
                     struct hrr_error *error)
{
    if (!start(script, process, error))
        return false;
    script->writer = writer;
    script->is_in_place = true;
    if (!HRR_ARRAY_RESERVE(script->lanes, script->lane_capacity, 1))
        return hrr_fail_memory(error);
    script->lanes[script->lane_count++].stream = stream;
    return true;
}

bool hrr_script_check(const struct hrr_script *script, struct hrr_error *error)
{
    return !hrr_writer_stopped(script->writer) ||
           hrr_fail(error, HRR_ERROR_SYSTEM, "%s", script->failure.message);
}

static void finish_lane(struct hrr_script_lane *lane, bool was_overlapped)
{
    if (was_overlapped)
        hrr_stream_delay_return(lane->stream);
    hrr_stream_commit_return(lane->stream);
    lane->is_busy = false;
    if (lane->ends_thread) {
        hrr_stream_close(lane->stream);
        lane->stream = NULL;
    }
}

/* Commits the returns that came before `order`, earliest first. */
static void return_before(struct hrr_script *script, uint64_t order)
{
    for (;;) {
        struct hrr_script_lane *earliest = NULL;

        for (size_t i = 0; i < script->lane_count; i++) {
            struct hrr_script_lane *lane = &script->lanes[i];

            if (lane->is_busy && lane->return_order < (earliest ? earliest->return_order : order))
                earliest = lane;
        }
        if (!earliest)
            return;
        finish_lane(earliest, true);
    }
}

bool hrr_script_close(struct hrr_script *script, bool is_complete, struct hrr_error *error)
{
    bool succeeded = true;

    if (script->writer) {
        return_before(script, UINT64_MAX);
        if (is_complete && !script->is_in_place)
            hrr_writer_finish(script->writer);
        succeeded = hrr_script_check(script, error);
    }
    if (!script->is_in_place)
        hrr_writer_free(script->writer);
    hrr_map_free(&script->devices);
    hrr_map_free(&script->imported);
    hrr_map_free(&script->modules);
    hrr_map_free(&script->kernels);
    hrr_map_free(&script->variables);
    free(script->lanes);
    free(script->meanings);
    *script = (struct hrr_script){0};
    return succeeded;
}

/* Makes `script->stream` a free lane's, once the thread's last call has returned. */
static struct hrr_script_lane *take_lane(struct hrr_script *script, uint32_t thread)
{
    uint32_t identity = thread + (script->is_in_place ? FIRST_THREAD_IN_PLACE : 1);
    size_t place = 0;

    for (size_t i = 0; i < script->lane_count; i++) {
        const struct hrr_script_lane *lane = &script->lanes[i];

        if (lane->is_busy && lane->thread == thread && lane->return_order != UINT64_MAX)
            return_before(script, lane->return_order + 1);
    }
    while (place < script->lane_count && script->lanes[place].is_busy)
        place++;
    script->stream = NULL;
    if (!HRR_ARRAY_RESERVE(script->lanes, script->lane_capacity, place + 1)) {
        hrr_script_fail_memory(script);
        return NULL;
    }
    script->lane_count += place == script->lane_count;

    struct hrr_script_lane *lane = &script->lanes[place];
    if (!lane->stream)
        lane->stream = hrr_stream_open(script->writer, &identity);
    if (!lane->stream)
        return NULL;
    hrr_stream_set_thread(lane->stream, identity);
    *lane = (struct hrr_script_lane){.stream = lane->stream, .thread = thread};
    script->stream = lane->stream;
    return lane;
}

/* Where values go once the writer has stopped. It never takes any. */
static struct hrr_encoder *nowhere(struct hrr_script *script)
{
    script->nowhere = (struct hrr_encoder){.failed = true};
    return &script->nowhere;
}

/* Calls that chose the device may have been left out. A thread starts on that of its first call. */
static void choose_device(struct hrr_script *script, uint32_t thread, int device)
{
    bool is_first = !hrr_map_find(&script->devices, thread);
    struct hrr_map_entry *current = hrr_map_insert(&script->devices, thread);

    if (!current) {
        hrr_script_fail_memory(script);
        return;
    }
    if (!is_first && current->number != (uint64_t)device && take_lane(script, thread)) {
        int before = current->number == UNKNOWN_DEVICE ? device : (int)current->number;

        hrr_put_signed(hrr_stream_begin_entry(script->stream, HRR_API_hipSetDevice, before, false),
                       device);
        hrr_script_succeed(script);
        hrr_script_leave(script);
    }
    current->number = (uint64_t)device;
}

struct hrr_encoder *hrr_script_enter(struct hrr_script *script, unsigned function, int device)
{
    device = hrr_script_device(script, device);
    choose_device(script, 0, device);
    return take_lane(script, 0) ? hrr_stream_begin_entry(script->stream, function, device, false)
                                : nowhere(script);
}

struct hrr_encoder *hrr_script_succeed(struct hrr_script *script)
{
    if (!script->stream)
        return nowhere(script);
    hrr_stream_commit_entry(script->stream);

    struct hrr_encoder *outputs = hrr_stream_begin_return(script->stream);
    hrr_put_enum(outputs, 0);
    return outputs;
}

void hrr_script_leave(struct hrr_script *script)
{
    if (script->stream)
        hrr_stream_commit_return(script->stream);
}

static struct hrr_encoder *begin_attachment(struct hrr_script *script, const char *name)
{
    return script->stream ? hrr_stream_attach(script->stream, name) : nowhere(script);
}

void hrr_script_attach(struct hrr_script *script, const struct hrr_attachment *attachment)
{
    hrr_attachment_write(begin_attachment(script, hrr_attachment_name(attachment->kind)),
                         attachment);
}

void hrr_script_attach_bytes(struct hrr_script *script, struct hrr_attachment attachment,
                             const void *bytes)
{
    hrr_writer_payload(script->writer, bytes, hrr_box_size(&attachment.box), &attachment.data);
    hrr_script_attach(script, &attachment);
}

void hrr_script_copy_attachment(struct hrr_script *script, const struct hrr_value *attachment)
{
    hrr_script_put(script, begin_attachment(script, attachment->name), NULL, attachment);
}

static bool describes_call(const struct hrr_value *attachment)
{
    enum hrr_attachment_kind kind = hrr_attachment_kind(attachment);

    return kind == HRR_ATTACHED_ALLOCATED || kind == HRR_ATTACHED_TOKEN ||
           kind == HRR_ATTACHED_DEFERRED;
}

static void put_attachments(struct hrr_script *script, const struct hrr_value *attachments,
                            bool with_data)
{
    for (size_t i = 0; i < hrr_value_count(attachments); i++) {
        const struct hrr_value *attachment = hrr_value_at(attachments, i);

        if (with_data && script->filter)
            script->filter(script, attachment, script->filter_context);
        else if (with_data || describes_call(attachment))
            hrr_script_copy_attachment(script, attachment);
    }
}

static void put_parameters(struct hrr_script *script, struct hrr_encoder *encoder,
                           const struct hrr_type *parameters, const struct hrr_value *values)
{
    /* No release has moved a parameter, though several have renamed one. */
    bool by_place = hrr_value_count(values) == parameters->length;

    for (size_t i = 0; i < parameters->length; i++)
        hrr_script_put(script, encoder, parameters->fields[i].type,
                       by_place ? hrr_value_at(values, i)
                                : hrr_value_find(values, parameters->fields[i].name));
}

static void follow_device(struct hrr_script *script, const struct hrr_meaning *meaning,
                          const struct hrr_call *call)
{
    struct hrr_map_entry *current = hrr_map_find(&script->devices, call->thread);

    if (current && meaning->traits & HRR_TRAIT_CHANGES_DEVICE && hrr_call_succeeded(call))
        current->number =
            hrr_value_number(hrr_meaning_input(meaning, call, HRR_ROLE_DEVICE), UNKNOWN_DEVICE);
}

/* Leaves the return for the caller to commit. NULL if the call is not written. */
static struct hrr_script_lane *write_call(struct hrr_script *script, const struct hrr_call *call,
                                          bool is_copy)
{
    struct hrr_stand_in stand_in;

    /* A call that stands for a graph's node has an index that is not its function's. */
    if (!script->is_in_place && script->meanings[call->api_index].function &&
        strcmp(script->meanings[call->api_index].function->name, call->api) == 0)
        call =
            hrr_call_alone(call, &script->meanings[call->api_index], &script->imported, &stand_in);
    if (!call)
        return NULL;

    int number = hrr_function_find(call->api);
    int device = hrr_script_device(script, call->device);
    struct hrr_script_lane *lane;
    struct hrr_error error;

    if (number < 0) {
        hrr_fail(&error, HRR_ERROR_UNSUPPORTED, "this hrr does not know %.100s", call->api);
        hrr_script_fail(script, &error);
        return NULL;
    }
    choose_device(script, call->thread, device);
    if (!(lane = take_lane(script, call->thread)))
        return NULL;

    const struct hrr_function *function = &hrr_functions[number];
    const struct hrr_signature *signature = &script->release->signatures[number];
    put_parameters(script,
                   hrr_stream_begin_entry(lane->stream, (unsigned)number, device,
                                          is_copy && !call->entry_order),
                   signature->arguments, &call->inputs);
    put_attachments(script, &call->before, is_copy);
    hrr_stream_commit_entry(lane->stream);
    if (is_copy && !call->returned)
        return lane;
    if (is_copy)
        hrr_writer_tell_time(script->writer, call->entry_ns + call->duration_ns);

    struct hrr_encoder *outputs = hrr_stream_begin_return(lane->stream);
    if (call->returned)
        hrr_script_put(script, outputs, signature->result->type, &call->result);
    else
        hrr_put_enum(outputs, 0);
    put_parameters(script, outputs, signature->arguments, &call->outputs);
    put_attachments(script, &call->after, is_copy);
    follow_device(script, &(struct hrr_meaning){function, signature, .traits = function->traits},
                  call);
    if (function->replay_class == HRR_CLASS_UNREPLAYABLE && hrr_call_succeeded(call))
        hrr_writer_unreplayable(script->writer, function->name, function->reason);
    return lane;
}

void hrr_script_copy(struct hrr_script *script, const struct hrr_call *call)
{
    struct hrr_script_lane *lane;

    return_before(script, call->entry_order);
    hrr_writer_tell_time(script->writer, call->entry_ns);
    if (!(lane = write_call(script, call, true)))
        return;
    lane->is_busy = true;
    lane->ends_thread = call->ends_thread;
    lane->return_order = call->returned ? call->return_order : UINT64_MAX;
    if (call->returned && call->return_order <= call->entry_order + 1)
        finish_lane(lane, false);
}

void hrr_script_repeat(struct hrr_script *script, const struct hrr_call *call)
{
    if (write_call(script, call, false))
        hrr_script_leave(script);
}
