/* Looks inside the module of a kernel, for the options that debug one. */
#include "playback/engine/code/code.h"
#include "playback/engine/code/store.h"
#include "playback/engine/hip.h"

#include <stdlib.h>
#include <string.h>

static uint64_t module_of(const struct hrr_code *code, uint64_t kernel)
{
    return hrr_note_number(hrr_process_note(code->replay->process, "kernel", kernel), "module");
}

static struct hrr_replacement *replacement_of(const struct hrr_code *code, uint64_t kernel)
{
    struct hrr_replacement *replacement = hrr_map_get(&code->replaced_kernels, kernel);

    return replacement ? replacement
                       : hrr_map_get(&code->replaced_modules, module_of(code, kernel));
}

static bool copy_replacement(const struct hrr_replacement *replacement,
                             struct hrr_kernel_code *found, struct hrr_error *error)
{
    *found = (struct hrr_kernel_code){malloc(replacement->object.size), replacement->object.size,
                                      "", true};
    if (!found->bytes)
        return hrr_fail_memory(error);
    memcpy(found->bytes, replacement->object.data, found->size);
    return true;
}

bool hrr_code_of_kernel(const struct hrr_code *code, uint64_t kernel, int device,
                        struct hrr_kernel_code *found, struct hrr_error *error)
{
    const struct hrr_replacement *replacement = replacement_of(code, kernel);
    const struct hrr_object_list *objects = hrr_map_get(&code->objects, module_of(code, kernel));
    const struct hrr_value *note = objects ? objects->note : NULL;
    size_t candidates = 0;

    if (replacement)
        return copy_replacement(replacement, found, error);
    for (; objects; objects = objects->next) {
        if (hrr_note_number(objects->note, "device") == (uint64_t)device) {
            note = objects->note;
            candidates++;
        }
    }

    const struct hrr_payload *payload = hrr_value_payload(hrr_value_find(note, "payload"));
    if (!payload)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND, "the archive holds no code for its module");
    *found =
        (struct hrr_kernel_code){hrr_payload_load(code->replay->process, payload, error),
                                 payload->size, hrr_note_text(note, "target"), candidates == 1};
    return found->bytes != NULL;
}

/* The copy of the name stands for the host symbol. The runtime keeps it for good. */
static void *find_registered(void **binary, const char *name, size_t size)
{
    char *symbol = strdup(name);
    union hrr_result unused;
    void *address = NULL;

    if (!symbol)
        return NULL;
    hrr_hip_invoke(
        HRR_API___hipRegisterVar,
        &(struct hrr_args___hipRegisterVar){(void *)binary, symbol, symbol, symbol, .size = size},
        &unused);
    HRR_HIP(hipGetSymbolAddress, (void *)&address, symbol);
    return address;
}

static void *find_loaded(void *module, const char *name, size_t size)
{
    size_t found_size = 0;
    void *address = NULL;

    if (module)
        HRR_HIP(hipModuleGetGlobal, (void *)&address, (void *)&found_size, module, name);
    return found_size == size ? address : NULL;
}

void *hrr_code_global(const struct hrr_replay_call *call, const char *name, size_t size)
{
    const struct hrr_code *code = call->replay->code;
    const struct hrr_replacement *replacement = hrr_map_get(&code->replaced_kernels, call->kernel);
    uint64_t module = module_of(code, call->kernel);
    void **binary = hrr_map_get(&code->binaries, module);

    if (replacement && hrr_code_is_stub(call->replay, call->kernel))
        return find_registered(replacement->registered, name, size);
    if (replacement)
        return find_loaded(hrr_map_get(&replacement->loaded, (uint64_t)call->recorded->device),
                           name, size);
    return binary ? find_registered(binary, name, size)
                  : find_loaded(hrr_map_get(&code->modules, module), name, size);
}

void *hrr_code_registered_global(const struct hrr_code *code, uint64_t module, const char *name,
                                 size_t size)
{
    void **binary = hrr_map_get(&code->binaries, module);

    return binary ? find_registered(binary, name, size) : NULL;
}
