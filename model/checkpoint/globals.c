#include "model/checkpoint/globals.h"

#include "archive/notes.h"
#include "common/code_object/globals.h"
#include "generated/hrr_api_args.h"
#include "model/checkpoint/values.h"

#include <stdlib.h>

static const struct hrr_object *find_loaded(const struct hrr_inventory *inventory, uint64_t module)
{
    const struct hrr_object *object = inventory->objects;

    while (object && !(object->is_module && object->references && object->note == module))
        object = object->next;
    return object;
}

static const struct hrr_value *find_note(const struct hrr_process *process,
                                         const struct hrr_global *global)
{
    const struct hrr_value *note = NULL;

    while ((note = hrr_note_next(process, "variable", note)) &&
           (hrr_note_number(note, "module") != global->module ||
            strcmp(hrr_note_text(note, "name"), global->name) != 0))
        continue;
    return note;
}

void hrr_checkpoint_global(struct hrr_script *script, const struct hrr_inventory *inventory,
                           const struct hrr_global *global)
{
    const struct hrr_object *loaded = find_loaded(inventory, global->module);
    uint64_t variable = global->variable;

    if (!loaded && !variable)
        variable = hrr_note_number(find_note(script->process, global), "id");
    if (!loaded && !variable)
        variable = hrr_script_add_variable(script, global->module, global->name, global->size);

    struct hrr_encoder *inputs = hrr_script_enter(
        script, loaded ? HRR_API_hipModuleGetGlobal : HRR_API_hipGetSymbolAddress, global->device);
    hrr_put_absent(inputs);
    if (loaded) {
        hrr_put_absent(inputs);
        hrr_put_handle(inputs, loaded->handle);
        hrr_put_string(inputs, global->name);
    } else {
        hrr_script_put(script, inputs, NULL,
                       &(struct hrr_value){.kind = HRR_VALUE_VARIABLE, .number = variable});
    }

    struct hrr_encoder *outputs = hrr_script_succeed(script);
    hrr_put_address(outputs, global->address);
    if (loaded)
        hrr_put_unsigned(outputs, global->size);
    hrr_script_attach(
        script, &(struct hrr_attachment){HRR_ATTACHED_ALLOCATED,
                                         .box = hrr_box_linear(global->address, global->size)});
    hrr_script_leave(script);
}

struct global_writing {
    struct hrr_script *script;
    const struct hrr_inventory *inventory;
    const struct hrr_gpu_access *gpu;
    const struct hrr_object *loaded; /* the module, unless it is a registered one */
};

static uint64_t locate(const struct global_writing *writing, struct hrr_global *global)
{
    const struct hrr_gpu_access *gpu = writing->gpu;
    void *address = NULL;
    size_t size = 0;

    if (!writing->loaded)
        return gpu->find_global(gpu->context, global->module, global->name, global->size,
                                &global->variable);
    HRR_GPU_CALL(gpu, hipModuleGetGlobal, (void *)&address, (void *)&size,
                 (void *)hrr_gpu_live(gpu, HRR_HANDLE_MODULE, writing->loaded->handle),
                 global->name);
    return size == global->size ? (uintptr_t)address : 0;
}

bool hrr_global_is_plain(const struct hrr_process *process, const struct hrr_global *global)
{
    /* The compiler adds a byte to each unit, only for its name. */
    static const char marker[] = "__hip_cuid_";
    const struct hrr_value *note = find_note(process, global);

    return strncmp(global->name, marker, sizeof marker - 1) != 0 &&
           (!note || strcmp(hrr_note_text(note, "kind"), "global") == 0);
}

static void write_global(const struct global_writing *writing, struct hrr_global *global)
{
    const struct hrr_gpu_access *gpu = writing->gpu;
    uint64_t live = locate(writing, global);

    if (!live) {
        writing->script->doubt = "variables that HIP cannot name";
        return;
    }
    global->address = live;
    if (gpu->to_recorded)
        gpu->to_recorded(gpu->context, &global->address, sizeof global->address);
    hrr_checkpoint_global(writing->script, writing->inventory, global);
    hrr_contents_write(writing->script, gpu, global->device, global->address, live, global->size);
}

static void write_object(const struct global_writing *writing, const struct hrr_value *note,
                         const struct hrr_elf *elf)
{
    static const char heap[] = "hidden_heap_v1";
    struct hrr_elf_symbols symbols = hrr_elf_symbols(elf, SHT_DYNSYM);

    if (hrr_elf_has_hidden_globals(elf))
        writing->script->doubt = "variables that HIP cannot name";
    if (memmem(elf->data, elf->size, heap, sizeof heap - 1))
        writing->script->doubt = "memory that kernels took with malloc or new";
    for (size_t i = 0; i < symbols.count; i++) {
        struct hrr_elf_symbol symbol = hrr_elf_symbol(&symbols, i);
        struct hrr_global global = {.module = hrr_note_number(note, "module"),
                                    .name = symbol.name,
                                    .size = symbol.entry.st_size,
                                    .device = (int)hrr_note_number(note, "device")};

        if (hrr_elf_is_global(elf, &symbol) && hrr_elf_is_writable(elf, &symbol) &&
            hrr_global_is_plain(writing->script->process, &global))
            write_global(writing, &global);
    }
}

static bool is_in_use(struct global_writing *writing, const struct hrr_value *note)
{
    const struct hrr_inventory *inventory = writing->inventory;
    uint64_t module = hrr_note_number(note, "module");
    uint64_t device = hrr_note_number(note, "device");
    const char *origin =
        hrr_note_text(hrr_process_note(inventory->process, "module", module), "origin");

    writing->loaded = find_loaded(inventory, module);
    if (writing->loaded)
        return (uint64_t)writing->loaded->device == device;
    return strcmp(origin, "fat_binary") == 0 && device < 64 && inventory->devices >> device & 1;
}

void hrr_checkpoint_globals(struct hrr_script *script, const struct hrr_inventory *inventory,
                            const struct hrr_gpu_access *gpu)
{
    struct global_writing writing = {script, inventory, gpu, NULL};
    const struct hrr_value *note = NULL;
    struct hrr_error error;
    struct hrr_elf elf;

    while ((note = hrr_note_next(script->process, "code_object", note))) {
        const struct hrr_payload *payload = hrr_value_payload(hrr_value_find(note, "payload"));

        if (!payload || !is_in_use(&writing, note))
            continue;

        void *bytes = hrr_payload_load(script->process, payload, &error);
        if (!bytes)
            hrr_script_fail(script, &error);
        else if (hrr_elf_open(&elf, bytes, payload->size, NULL) &&
                 HRR_GPU_CALL(gpu, hipSetDevice, (int)hrr_note_number(note, "device")) == 0)
            write_object(&writing, note, &elf);
        free(bytes);
    }
}
