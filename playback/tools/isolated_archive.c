#include "playback/tools/isolated_archive.h"

#include "archive/notes.h"
#include "model/checkpoint/values.h"
#include "playback/engine/hip.h"
#include "playback/engine/launch/reach.h"
#include "playback/engine/launch/wait.h"
#include "playback/engine/memory/memory.h"
#include "playback/report_store.h"
#include "playback/tools/gpu_access.h"

#include <stdlib.h>

struct hrr_isolate {
    const struct hrr_snapshot *snapshot;
    struct hrr_replay *replay;
    const struct hrr_call *launch;
    struct hrr_gpu_access gpu;
    struct hrr_inventory inventory;
    struct hrr_script script;
    struct hrr_map arrays;  /* their contents before the launch, by handle */
    struct hrr_map globals; /* the live addresses of those that the script has */
};

static bool read_arrays(struct hrr_isolate *isolate)
{
    for (const struct hrr_object *object = isolate->inventory.objects; object;
         object = object->next) {
        if (!object->references || object->contents != HRR_CONTENTS_ARRAY)
            continue;

        struct hrr_array_contents *contents = malloc(sizeof *contents);
        if (!contents || !hrr_map_put(&isolate->arrays, object->handle, contents)) {
            free(contents);
            return false;
        }
        *contents = hrr_array_contents_read(object, &isolate->gpu);
    }
    return true;
}

static void free_isolate(struct hrr_isolate *isolate)
{
    for (struct hrr_map_entry *entry = NULL; (entry = hrr_map_next(&isolate->arrays, entry));) {
        free(((struct hrr_array_contents *)entry->pointer)->bytes);
        free(entry->pointer);
    }
    hrr_map_free(&isolate->arrays);
    hrr_map_free(&isolate->globals);
    hrr_inventory_free(&isolate->inventory);
    free(isolate);
}

struct hrr_isolate *hrr_isolate_new(const struct hrr_snapshot *snapshot, struct hrr_error *error)
{
    const struct hrr_replay_call *call = snapshot->launch->call;
    struct hrr_isolate *isolate = calloc(1, sizeof *isolate);
    /* The launch may be what tells of a managed variable. But it uses up its configuration. */
    uint64_t end =
        snapshot->launch->position.index + !(call->function->traits & HRR_TRAIT_CONFIGURED);

    if (!isolate) {
        hrr_fail_memory(error);
        return NULL;
    }
    isolate->snapshot = snapshot;
    isolate->replay = call->replay;
    isolate->launch = call->recorded;
    isolate->gpu = hrr_replay_gpu_access(call->replay);
    isolate->gpu.is_watched = NULL;

    int mode = hrr_capture_relax();
    bool succeeded = hrr_inventory_take(&isolate->inventory, call->replay->process, end, error) &&
                     (read_arrays(isolate) || hrr_fail_memory(error));
    hrr_capture_restore(mode);
    if (succeeded)
        return isolate;
    free_isolate(isolate);
    return NULL;
}

static uint64_t recorded_address(const struct hrr_isolate *isolate,
                                 const struct hrr_reachable *region, uint64_t live)
{
    uint64_t start = region->global ? region->address : region->identity;

    if (region->global)
        hrr_replay_memory_to_recorded(isolate->replay, &start, sizeof start);
    return start + (live - region->address);
}

static struct hrr_global global_of(const struct hrr_isolate *isolate,
                                   const struct hrr_reachable *region)
{
    return (struct hrr_global){
        .module = hrr_note_number(isolate->snapshot->launch->kernel, "module"),
        .name = region->global,
        .size = region->size,
        .device = isolate->launch->device,
        .address = recorded_address(isolate, region, region->address),
    };
}

/* The loader fills in constants, with this run's addresses of code. */
static bool has_own_contents(const struct hrr_isolate *isolate, const struct hrr_reachable *region)
{
    struct hrr_global global = global_of(isolate, region);

    return !region->global ||
           (!region->is_constant && hrr_global_is_plain(isolate->replay->process, &global));
}

/* What is only pointed to is made too, so that each pointer means something. It costs no bytes. */
static bool choose_objects(struct hrr_isolate *isolate, uint64_t nearby)
{
    const struct hrr_snapshot *snapshot = isolate->snapshot;
    struct hrr_inventory *inventory = &isolate->inventory;

    hrr_replay_memory_to_recorded(isolate->replay, &nearby, sizeof nearby);

    bool succeeded = hrr_inventory_choose_for(inventory, isolate->launch) &&
                     hrr_inventory_choose_named_in(inventory, &nearby, sizeof nearby);
    for (size_t i = 0; succeeded && i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];

        hrr_replay_memory_to_recorded(isolate->replay, piece->before, piece->size);
        hrr_inventory_choose_at(
            inventory, recorded_address(isolate, &piece->region, piece->address), piece->size);
        succeeded = hrr_inventory_choose_named_in(inventory, piece->before, piece->size);
    }
    return succeeded;
}

/* An archive of one device's calls can run on any one GPU. */
static int find_only_device(const struct hrr_isolate *isolate)
{
    const struct hrr_inventory *inventory = &isolate->inventory;

    for (size_t i = 0; i < inventory->step_count; i++) {
        const struct hrr_kept_call *step = &inventory->steps[i];

        if (step->names_device || step->call->device != isolate->launch->device)
            return -1;
    }
    return isolate->launch->device;
}

static bool write_global(const struct hrr_reachable *region, void *context)
{
    struct hrr_isolate *isolate = context;
    struct hrr_global global = global_of(isolate, region);

    if (!region->global || hrr_map_find(&isolate->globals, region->address))
        return true;
    if (hrr_global_is_plain(isolate->replay->process, &global))
        hrr_checkpoint_global(&isolate->script, &isolate->inventory, &global);
    return hrr_map_insert(&isolate->globals, region->address) != NULL;
}

static bool write_globals(struct hrr_isolate *isolate)
{
    const struct hrr_snapshot *snapshot = isolate->snapshot;
    bool succeeded = true;

    for (size_t i = 0; succeeded && i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];

        succeeded =
            (!has_own_contents(isolate, &piece->region) || write_global(&piece->region, isolate)) &&
            hrr_reach_scan(snapshot->globals, piece->before, piece->size, write_global, isolate);
    }
    return succeeded && hrr_reach_scan(snapshot->globals, snapshot->launch->arguments,
                                       snapshot->launch->argument_size, write_global, isolate);
}

static bool is_in_snapshot(const struct hrr_isolate *isolate, const struct hrr_object *object)
{
    for (size_t i = 0; i < isolate->snapshot->piece_count; i++) {
        if (isolate->snapshot->pieces[i].region.identity == object->handle)
            return true;
    }
    return false;
}

static void write_contents(struct hrr_isolate *isolate)
{
    const struct hrr_snapshot *snapshot = isolate->snapshot;
    int device = isolate->launch->device;

    for (const struct hrr_object *object = isolate->inventory.objects; object;
         object = object->next) {
        if (!object->is_needed || !object->references || object->contents == HRR_CONTENTS_NONE)
            continue;
        if (object->contents == HRR_CONTENTS_ARRAY) {
            hrr_checkpoint_array(&isolate->script, object,
                                 hrr_map_get(&isolate->arrays, object->handle));
        } else if (!snapshot->watcher && !is_in_snapshot(isolate, object)) {
            /* No pointer leads to the memory behind a texture, or to the next mapping. */
            hrr_checkpoint_contents(&isolate->script, object, &isolate->gpu);
            HRR_HIP(hipSetDevice, device);
        }
    }
    for (size_t i = 0; i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];

        if (has_own_contents(isolate, &piece->region))
            hrr_checkpoint_upload(&isolate->script, device,
                                  recorded_address(isolate, &piece->region, piece->address),
                                  piece->before, piece->size);
    }
}

/* It weakens the new archive's verdict, and this replay's user should know of it now. */
static void note_gap(const struct hrr_isolate *isolate, const char *what)
{
    hrr_checkpoint_note_gap(isolate->script.writer, isolate->script.process, what);
    hrr_replay_note(
        isolate->snapshot->launch->call, HRR_SECTION_CAVEAT,
        "the isolated archive does not hold %s: if that matters, use --trim from an earlier call",
        what);
}

bool hrr_isolate_begin(struct hrr_isolate *isolate, uint64_t nearby, struct hrr_error *error)
{
    const struct hrr_snapshot *snapshot = isolate->snapshot;
    struct hrr_script *script = &isolate->script;

    if (script->writer)
        return true;
    if (!choose_objects(isolate, nearby))
        return hrr_fail_memory(error);
    if (!snapshot->watcher)
        hrr_inventory_choose_neighbours(&isolate->inventory);
    /* A node goes by the marks as they were when it was set, and these are the latest. */
    if (!snapshot->launch->call->parent)
        hrr_inventory_choose_pieces(&isolate->inventory);
    if (!hrr_inventory_sweep(&isolate->inventory, error) ||
        !hrr_script_create(script, isolate->replay->options->output, isolate->replay->process,
                           error))
        return false;
    script->only_device = find_only_device(isolate);
    script->drops_output = true;
    hrr_script_copy_notes(script);
    hrr_checkpoint_objects(script, &isolate->inventory);
    if (!write_globals(isolate))
        return hrr_fail_memory(error);
    write_contents(isolate);
    if (script->lack)
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED, "a checkpoint cannot hold %s", script->lack);
    if (snapshot->globals->has_hidden)
        note_gap(isolate, "variables that HIP cannot name");
    if (snapshot->touched_other)
        note_gap(isolate, "memory of the runtime's that the kernel used, as printf and malloc do");
    hrr_script_repeat(script, isolate->launch);
    hrr_script_enter(script, HRR_API_hipDeviceSynchronize, isolate->launch->device);
    hrr_script_succeed(script);
    isolate->replay->report->store->has_cut = true;
    return hrr_script_check(script, error);
}

static void write_checks(struct hrr_isolate *isolate)
{
    const struct hrr_snapshot *snapshot = isolate->snapshot;
    struct hrr_encoder note = {0};

    hrr_put_list(hrr_put_key(&note, "checked"));
    for (size_t i = 0; i < snapshot->piece_count; i++) {
        const struct hrr_piece *piece = &snapshot->pieces[i];
        uint64_t address = recorded_address(isolate, &piece->region, piece->address);

        if (!piece->after || !has_own_contents(isolate, &piece->region))
            continue;
        hrr_replay_memory_to_recorded(isolate->replay, piece->after, piece->size);
        hrr_checkpoint_check(&isolate->script, isolate->launch->device, address, piece->after,
                             piece->size);
        hrr_put_record(&note);
        hrr_put_address(hrr_put_key(&note, "address"), address);
        hrr_put_unsigned(hrr_put_key(&note, "size"), piece->size);
        hrr_put_end(&note);
    }
    hrr_put_end(&note);
    /* For playback/tools/unchecked_writes.c. */
    hrr_writer_note(isolate->script.writer, "isolated",
                    snapshot->watcher ? &note : &(struct hrr_encoder){0});
    hrr_encoder_free(&note);
}

bool hrr_isolate_end(struct hrr_isolate *isolate, bool has_finished, struct hrr_error *error)
{
    if (has_finished) {
        hrr_script_leave(&isolate->script);
        write_checks(isolate);
    }

    bool succeeded = hrr_script_close(&isolate->script, true, error);
    free_isolate(isolate);
    return succeeded;
}
