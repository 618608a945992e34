#include "model/checkpoint/checkpoint.h"

#include "archive/notes.h"
#include "generated/hrr_api_args.h"
#include "model/checkpoint/values.h"

#include <stdlib.h>

void hrr_checkpoint_note(struct hrr_writer *writer, const char *text)
{
    struct hrr_encoder note = {0};

    hrr_put_string(hrr_put_key(&note, "text"), text);
    hrr_writer_note(writer, "checkpoint", &note);
}

bool hrr_checkpoint_note_gap(struct hrr_writer *writer, const struct hrr_process *process,
                             const char *what)
{
    struct hrr_encoder note = {0};

    for (const struct hrr_value *old = NULL; (old = hrr_note_next(process, "checkpoint", old));) {
        if (strcmp(hrr_note_text(old, "text"), what) == 0)
            return false;
    }
    hrr_put_string(hrr_put_key(&note, "text"), what);
    hrr_put_unsigned(hrr_put_key(&note, "gap"), 1);
    hrr_writer_note(writer, "checkpoint", &note);
    return true;
}

void hrr_checkpoint_wait(struct hrr_script *script, int device)
{
    hrr_script_enter(script, HRR_API_hipDeviceSynchronize, device);
    hrr_script_succeed(script);
    hrr_script_leave(script);
}

static void wait_for_devices(struct hrr_script *script, const struct hrr_inventory *inventory)
{
    for (int device = 0; device < 64; device++) {
        if (inventory->devices >> device & 1)
            hrr_checkpoint_wait(script, device);
    }
}

/* No call makes a managed variable, and any can say where it lies. */
static void write_managed_variable(struct hrr_script *script, const struct hrr_object *object)
{
    const struct hrr_value *note = hrr_process_note(script->process, "variable", object->note);

    hrr_script_need_module(script, hrr_note_number(note, "module"));
    hrr_script_enter(script, HRR_API_hipDeviceSynchronize, object->device);
    hrr_script_attach(script, &(struct hrr_attachment){HRR_ATTACHED_MANAGED_VARIABLE,
                                                       .box.start = object->handle,
                                                       .variable = object->note});
    hrr_script_succeed(script);
    hrr_script_leave(script);
}

void hrr_checkpoint_objects(struct hrr_script *script, const struct hrr_inventory *inventory)
{
    hrr_writer_tell_time(script->writer, inventory->time_ns);
    for (const struct hrr_object *object = inventory->objects; object; object = object->next) {
        if (object->is_needed && object->is_host && object->note)
            write_managed_variable(script, object);
    }
    for (size_t i = 0; i < inventory->step_count; i++)
        hrr_script_repeat(script, inventory->steps[i].call);
}

void hrr_checkpoint_contents(struct hrr_script *script, const struct hrr_object *object,
                             const struct hrr_gpu_access *gpu)
{
    struct hrr_array_contents array = {0};

    HRR_GPU_CALL(gpu, hipSetDevice, object->device);
    if (object->contents == HRR_CONTENTS_ARRAY)
        array = hrr_array_contents_read(object, gpu);
    if (object->contents == HRR_CONTENTS_BYTES)
        hrr_contents_write(script, gpu, object->device, object->handle,
                           hrr_gpu_live(gpu, HRR_ADDRESS_KIND, object->handle), object->size);
    else if (object->contents == HRR_CONTENTS_ARRAY)
        hrr_checkpoint_array(script, object, &array);
    else if (object->contents == HRR_CONTENTS_MIPMAPS)
        script->lack = "the contents of a mipmapped array";
    else
        script->lack = "memory that a graph allocates and does not free";
    free(array.bytes);
}

void hrr_checkpoint_write(struct hrr_script *script, struct hrr_inventory *inventory,
                          const struct hrr_gpu_access *gpu)
{
    struct hrr_error error;

    hrr_inventory_choose_all(inventory);
    if (!hrr_inventory_sweep(inventory, &error)) {
        hrr_script_fail(script, &error);
        return;
    }
    hrr_checkpoint_objects(script, inventory);
    if (!gpu)
        return;
    /* An allocation on a stream, and its fill, must be over before an upload on another. */
    wait_for_devices(script, inventory);
    hrr_checkpoint_globals(script, inventory, gpu);
    for (const struct hrr_object *object = inventory->objects; object; object = object->next) {
        if (object->references && object->contents != HRR_CONTENTS_NONE)
            hrr_checkpoint_contents(script, object, gpu);
    }
    wait_for_devices(script, inventory);
}
