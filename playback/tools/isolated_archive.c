#include "playback/tools/isolated_archive.h"

#include "archive/notes.h"
#include "common/map.h"
#include "playback/engine/code/code.h"
#include "playback/engine/handles.h"
#include "playback/engine/hip.h"
#include "playback/engine/launch/reach.h"
#include "playback/tools/script.h"

#include <stdlib.h>
#include <unistd.h>

struct hrr_isolate {
    const struct hrr_snapshot *snapshot;
    struct hrr_replay_call *call;
    struct hrr_script script;
    struct hrr_map made; /* the addresses of the regions that the script has */
    uint64_t global_count;
    struct hrr_error failure; /* why the writer stopped */
};

static void on_stop(const char *reason, void *context)
{
    struct hrr_isolate *isolate = context;

    hrr_fail(&isolate->failure, HRR_ERROR_SYSTEM, "%s", reason);
}

static void copy_key(struct hrr_encoder *note, const struct hrr_value *from, const char *key)
{
    const struct hrr_value *value = hrr_value_find(from, key);

    if (value)
        hrr_put_value(hrr_put_key(note, key), value);
}

static void note_machine(const struct hrr_isolate *isolate)
{
    const struct hrr_replay *replay = isolate->call->replay;
    const struct hrr_value *device = hrr_note_next(replay->process, "device", NULL);
    struct hrr_writer *writer = isolate->script.writer;
    struct hrr_encoder process = {0};
    struct hrr_encoder runtime = {0};
    struct hrr_encoder gpu = {0};

    hrr_put_unsigned(hrr_put_key(&process, "pid"), (uint64_t)getpid());
    hrr_put_unsigned(hrr_put_key(&process, "parent_pid"), (uint64_t)getppid());
    copy_key(&process, hrr_note_next(replay->process, "process", NULL), "program");
    hrr_writer_note(writer, "process", &process);

    hrr_put_unsigned(hrr_put_key(&runtime, "version"), (uint64_t)hrr_hip_version());
    hrr_put_string(hrr_put_key(&runtime, "release"), replay->release->name);
    hrr_writer_note(writer, "runtime", &runtime);

    while (device &&
           hrr_note_number(device, "ordinal") != (uint64_t)isolate->call->recorded->device)
        device = hrr_note_next(replay->process, "device", device);
    hrr_put_unsigned(hrr_put_key(&gpu, "ordinal"), 0);
    copy_key(&gpu, device, "name");
    copy_key(&gpu, device, "target");
    copy_key(&gpu, device, "memory");
    copy_key(&gpu, device, "compute_units");
    hrr_writer_note(writer, "device", &gpu);
}

static void note_code(const struct hrr_isolate *isolate, const struct hrr_kernel_code *code)
{
    struct hrr_writer *writer = isolate->script.writer;
    struct hrr_payload payload = {0};
    struct hrr_encoder module = {0};
    struct hrr_encoder object = {0};
    struct hrr_encoder kernel = {0};

    hrr_put_unsigned(hrr_put_key(&module, "id"), HRR_SCRIPT_ID);
    hrr_put_string(hrr_put_key(&module, "origin"),
                   isolate->script.is_registered ? "fat_binary" : "image");
    hrr_writer_note(writer, "module", &module);

    hrr_writer_payload(writer, code->bytes, code->size, &payload);
    hrr_put_unsigned(hrr_put_key(&object, "module"), HRR_SCRIPT_ID);
    hrr_put_unsigned(hrr_put_key(&object, "device"), 0);
    hrr_put_string(hrr_put_key(&object, "target"), code->target);
    hrr_put_payload(hrr_put_key(&object, "payload"), &payload);
    hrr_writer_note(writer, "code_object", &object);

    hrr_put_unsigned(hrr_put_key(&kernel, "id"), HRR_SCRIPT_ID);
    copy_key(&kernel, isolate->snapshot->launch->kernel, "name");
    hrr_put_unsigned(hrr_put_key(&kernel, "module"), HRR_SCRIPT_ID);
    hrr_put_opaque(hrr_put_key(&kernel, "handle"), HRR_SCRIPT_KERNEL_HANDLE);
    copy_key(&kernel, isolate->snapshot->launch->kernel, "arguments");
    hrr_writer_note(writer, "kernel", &kernel);
}

/* It weakens the new archive's verdict, and this replay's user should know of it now. */
static void note_lack(const struct hrr_isolate *isolate, const char *text)
{
    struct hrr_encoder note = {0};

    hrr_put_string(hrr_put_key(&note, "kind"), "isolated");
    hrr_put_string(hrr_put_key(&note, "text"), text);
    hrr_put_unsigned(hrr_put_key(&note, "blind"), 0);
    hrr_writer_note(isolate->script.writer, "caveat", &note);
    hrr_replay_note(isolate->call, HRR_SECTION_CAVEAT, "%s", text);
}

static bool make_region(const struct hrr_region *region, void *context)
{
    struct hrr_isolate *isolate = context;

    if (hrr_map_find(&isolate->made, region->address))
        return true;
    if (region->global)
        hrr_script_global(&isolate->script, ++isolate->global_count, region->global,
                          region->address, region->size);
    else
        hrr_script_allocate(&isolate->script, region->address, region->size);
    return hrr_map_insert(&isolate->made, region->address) != NULL;
}

/* What is only pointed to is made too, so that each pointer means something. It costs no bytes. */
static bool make_regions(struct hrr_isolate *isolate, uint64_t nearby)
{
    const struct hrr_snapshot *snapshot = isolate->snapshot;
    const struct hrr_globals *globals = snapshot->globals;
    bool succeeded =
        hrr_reach_scan(globals, snapshot->launch->arguments, snapshot->launch->argument_size,
                       make_region, isolate) &&
        hrr_reach_scan(globals, (const uint8_t *)&nearby, sizeof nearby, make_region, isolate);

    for (size_t i = 0; succeeded && i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];

        succeeded = make_region(&piece->region, isolate) &&
                    hrr_reach_scan(globals, piece->before, piece->size, make_region, isolate);
    }
    return succeeded;
}

static bool check_possible(const struct hrr_snapshot *snapshot, struct hrr_error *error)
{
    const struct hrr_launch *launch = snapshot->launch;
    struct hrr_handles *handles = launch->call->replay->handles;
    bool has_texture = hrr_handles_occur_in(handles, launch->arguments, launch->argument_size);

    for (size_t i = 0; i < snapshot->piece_count; i++)
        has_texture |=
            hrr_handles_occur_in(handles, snapshot->pieces[i].before, snapshot->pieces[i].size);
    if (has_texture)
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED, "the kernel is given a texture or surface");
    if (!launch->came_packed && !hrr_value_find(launch->kernel, "arguments"))
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED,
                        "the archive does not describe the kernel's arguments");
    return true;
}

static bool open_script(struct hrr_isolate *isolate, struct hrr_error *error)
{
    const struct hrr_replay *replay = isolate->call->replay;
    const struct hrr_launch *launch = isolate->snapshot->launch;
    struct hrr_writer_options options = {
        .path = replay->options->output,
        .functions = hrr_functions,
        .function_count = HRR_API_COUNT,
        .release = replay->release,
        .on_stop = on_stop,
        .context = isolate,
    };
    struct hrr_script *script = &isolate->script;
    uint32_t thread = 0;

    script->is_registered = hrr_code_is_stub(replay, isolate->call->kernel) &&
                            !launch->came_packed && !hrr_launch_is_ragged(launch);
    if (hrr_folder_create(options.path, NULL, HRR_EXISTING_REFUSE, error))
        script->writer = hrr_writer_open(&options, error);
    if (!script->writer)
        return false;
    script->stream = hrr_stream_open(script->writer, &thread);
    return script->stream || hrr_fail(error, HRR_ERROR_SYSTEM, "%s", isolate->failure.message);
}

static bool write_opening(struct hrr_isolate *isolate, const struct hrr_kernel_code *code,
                          uint64_t nearby, struct hrr_error *error)
{
    const struct hrr_snapshot *snapshot = isolate->snapshot;

    note_machine(isolate);
    note_code(isolate, code);
    if (snapshot->globals->has_hidden)
        note_lack(isolate, "the isolated kernel's module has variables that HIP cannot reach, "
                           "which start with their first values");
    if (snapshot->touched_other)
        note_lack(isolate, "the isolated kernel used memory of the runtime's, as printf, malloc "
                           "and texture references do, which is left out");
    hrr_script_load(&isolate->script, hrr_note_text(snapshot->launch->kernel, "name"));
    if (!make_regions(isolate, nearby))
        return hrr_fail_memory(error);
    for (size_t i = 0; i < snapshot->piece_count; i++)
        hrr_script_upload(&isolate->script, snapshot->pieces[i].address, snapshot->pieces[i].before,
                          snapshot->pieces[i].size);
    hrr_script_launch(&isolate->script, snapshot->launch);
    hrr_script_begin_wait(&isolate->script);
    return true;
}

static void free_isolate(struct hrr_isolate *isolate)
{
    if (isolate->script.writer)
        hrr_writer_close(isolate->script.writer);
    hrr_map_free(&isolate->made);
    free(isolate);
}

struct hrr_isolate *hrr_isolate_begin(const struct hrr_snapshot *snapshot, uint64_t nearby,
                                      struct hrr_error *error)
{
    struct hrr_replay_call *call = snapshot->launch->call;
    struct hrr_isolate *isolate = calloc(1, sizeof *isolate);
    struct hrr_kernel_code code = {0};

    if (!isolate) {
        hrr_fail_memory(error);
        return NULL;
    }
    isolate->snapshot = snapshot;
    isolate->call = call;
    bool succeeded = check_possible(snapshot, error) &&
                     hrr_code_of_kernel(call->replay->code, call->kernel, call->recorded->device,
                                        &code, error) &&
                     open_script(isolate, error) && write_opening(isolate, &code, nearby, error);
    free(code.bytes);
    if (succeeded)
        return isolate;
    if (isolate->script.writer)
        hrr_writer_stop(isolate->script.writer, error->message);
    free_isolate(isolate);
    return NULL;
}

/* For playback/tools/unchecked_writes.c. */
static void note_checked(const struct hrr_snapshot *snapshot, struct hrr_writer *writer)
{
    struct hrr_encoder note = {0};

    hrr_put_list(hrr_put_key(&note, "checked"));
    for (size_t i = 0; i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];

        if (!piece->after)
            continue;
        hrr_put_record(&note);
        hrr_put_address(hrr_put_key(&note, "address"), piece->address);
        hrr_put_unsigned(hrr_put_key(&note, "size"), piece->size);
        hrr_put_end(&note);
    }
    hrr_put_end(&note);
    hrr_writer_note(writer, "isolated", &note);
}

bool hrr_isolate_end(struct hrr_isolate *isolate, bool has_finished, struct hrr_error *error)
{
    const struct hrr_snapshot *snapshot = isolate->snapshot;

    if (has_finished && snapshot->watcher)
        note_checked(snapshot, isolate->script.writer);
    if (has_finished)
        hrr_script_end_wait(&isolate->script);
    for (size_t i = 0; has_finished && i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];

        if (piece->after)
            hrr_script_download(&isolate->script, piece->address, piece->after, piece->size);
    }
    bool succeeded = !hrr_writer_stopped(isolate->script.writer) ||
                     hrr_fail(error, HRR_ERROR_SYSTEM, "%s", isolate->failure.message);
    free_isolate(isolate);
    return succeeded;
}
