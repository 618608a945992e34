#include "runtime/code/variable.h"

#include "archive/writer.h"
#include "common/array.h"
#include "generated/hrr_api.h"
#include "model/api/slot.h"
#include "runtime/code/module.h"
#include "runtime/code/recovery.h"
#include "runtime/devices.h"
#include "runtime/readable.h"
#include "runtime/session.h"

#include <stdatomic.h>

static const char *const kind_names[] = {
    [HRR_SYMBOL_GLOBAL] = "global",
    [HRR_SYMBOL_MANAGED] = "managed",
    [HRR_SYMBOL_TEXTURE] = "texture",
    [HRR_SYMBOL_SURFACE] = "surface",
};

static struct hrr_arena variables;
static uint64_t last_id;
static const struct hrr_capture_variable **managed;
static size_t managed_capacity;
static _Atomic size_t managed_count;

void hrr_variable_after_fork(void)
{
    last_id = 0;
    managed_count = 0;
}

static void put_details(struct hrr_encoder *note, const struct hrr_symbol *symbol)
{
    const struct hrr_variable_details *details = symbol->details;
    struct hrr_payload initial;

    if (symbol->kind == HRR_SYMBOL_MANAGED) {
        hrr_put_unsigned(hrr_put_key(note, "alignment"), details->alignment);
        if (hrr_capture_readable(details->initial, details->size) &&
            hrr_capture_store(details->initial, details->size, &initial))
            hrr_put_payload(hrr_put_key(note, "initial"), &initial);
        return;
    }
    if (symbol->kind == HRR_SYMBOL_GLOBAL)
        hrr_put_unsigned(hrr_put_key(note, "constant"), details->constant);
    else
        hrr_put_unsigned(hrr_put_key(note, "dimensions"), details->dimensions);
    if (symbol->kind == HRR_SYMBOL_TEXTURE)
        hrr_put_unsigned(hrr_put_key(note, "normalized"), details->normalized);
    hrr_put_unsigned(hrr_put_key(note, "external"), details->external);
}

static void note_variable(struct hrr_symbol *symbol)
{
    struct hrr_capture_variable variable = {
        .id = last_id + 1,
        .size = symbol->details->size,
        .name = hrr_arena_strdup(&variables, symbol->name),
        .managed = symbol->kind == HRR_SYMBOL_MANAGED ? symbol->handle : NULL,
    };
    struct hrr_encoder note = {0};

    symbol->variable =
        variable.name ? hrr_arena_copy(&variables, &variable, sizeof variable) : NULL;
    if (!symbol->variable) {
        hrr_capture_out_of_memory();
        return;
    }
    hrr_put_unsigned(hrr_put_key(&note, "id"), ++last_id);
    hrr_put_string(hrr_put_key(&note, "name"), variable.name);
    hrr_put_unsigned(hrr_put_key(&note, "module"), symbol->module->id);
    hrr_put_string(hrr_put_key(&note, "kind"), kind_names[symbol->kind]);
    hrr_put_unsigned(hrr_put_key(&note, "size"), variable.size);
    hrr_put_opaque(hrr_put_key(&note, "handle"), (uintptr_t)symbol->handle);
    put_details(&note, symbol);
    hrr_writer_note(hrr_capture_writer(), "variable", &note);
}

void hrr_variable_note_managed(struct hrr_module *module)
{
    for (struct hrr_symbol *symbol = module->symbols; symbol; symbol = symbol->next) {
        if (symbol->kind != HRR_SYMBOL_MANAGED)
            continue;
        if (!HRR_ARRAY_RESERVE(managed, managed_capacity, managed_count + 1)) {
            hrr_capture_out_of_memory();
            return;
        }
        note_variable(symbol);
        managed[managed_count] = symbol->variable;
        managed_count++;
    }
}

const struct hrr_capture_variable *hrr_capture_variable_find(const void *symbol, int device)
{
    const struct hrr_capture_variable *variable = NULL;

    hrr_devices_use(device);
    hrr_registry_lock();
    struct hrr_symbol *found = hrr_registry_find_symbol(symbol);
    if (found && found->kind != HRR_SYMBOL_KERNEL) {
        if (hrr_module_use(found->module))
            hrr_variable_note_managed(found->module);
        found = hrr_recover_registered_code(found);
    }
    if (found && found->kind != HRR_SYMBOL_KERNEL) {
        if (!found->variable)
            note_variable(found);
        variable = found->variable;
    }
    hrr_registry_unlock();
    return variable;
}

void hrr_capture_variables_note(const struct hrr_capture_call *call)
{
    const struct hrr_type *parameters = call->signature->arguments;

    for (size_t i = 0; i < parameters->length; i++) {
        struct hrr_slot slot = hrr_slot_of(parameters, call->arguments, &parameters->fields[i]);

        if (slot.field->type->shape == HRR_SHAPE_CODEC &&
            slot.field->type->kind == HRR_CODEC_VARIABLE)
            hrr_capture_variable_find(hrr_slot_pointer(&slot), call->device);
    }
}

const void *hrr_capture_global_named(uint64_t module, const char *name, uint64_t *id)
{
    const void *handle = NULL;

    hrr_registry_lock();
    const struct hrr_module *found = hrr_registry_find_noted(module);
    struct hrr_symbol *symbol = found ? found->symbols : NULL;
    while (symbol && (symbol->kind != HRR_SYMBOL_GLOBAL || strcmp(symbol->name, name) != 0))
        symbol = symbol->next;
    if (symbol && !symbol->variable)
        note_variable(symbol);
    if (symbol && symbol->variable) {
        handle = symbol->handle;
        *id = symbol->variable->id;
    }
    hrr_registry_unlock();
    return handle;
}

size_t hrr_capture_managed_count(void)
{
    return managed_count;
}

const struct hrr_capture_variable *hrr_capture_managed_at(size_t index)
{
    hrr_registry_lock();
    const struct hrr_capture_variable *variable = managed[index];
    if (variable && variable->is_unloaded)
        variable = NULL;
    hrr_registry_unlock();
    return variable;
}
