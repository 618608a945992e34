#include "runtime/code/recovery.h"

#include "generated/hrr_api.h"
#include "generated/hrr_api_args.h"
#include "runtime/code/module.h"
#include "runtime/code/rocr.h"
#include "runtime/devices.h"
#include "runtime/last_error.h"
#include "runtime/session.h"
#include "runtime/status.h"
#include "runtime/thread.h"

#include <stdlib.h>
#include <string.h>

/* HIP loads a registered module at its first use, which asking about one of its symbols is. */
static bool make_runtime_load(const void *handle, bool is_kernel)
{
    uint64_t answer[32]; /* more than any release's hipFuncAttributes */

    if (is_kernel)
        return hrr_capture_ask(HRR_API_hipFuncGetAttributes,
                               &(struct hrr_args_hipFuncGetAttributes){answer, handle}) ==
               HRR_STATUS_SUCCESS;
    return hrr_capture_ask(HRR_API_hipGetSymbolSize, &(struct hrr_args_hipGetSymbolSize){
                                                         answer, handle}) == HRR_STATUS_SUCCESS;
}

/* Other modules may have a symbol of this name, so code that our question loads comes first. */
static void fetch(const void *handle, const char *name, bool is_kernel, int device,
                  struct hrr_buffer *elf)
{
    struct hrr_map earlier = {0};
    struct hrr_rocr_query query = {hrr_devices_target(device), &earlier, name};

    hrr_rocr_list_code(&earlier);
    if (make_runtime_load(handle, is_kernel)) {
        hrr_rocr_copy_code(&query, elf);
        query.earlier = NULL;
        if (elf->size == 0)
            hrr_rocr_copy_code(&query, elf);
    }
    hrr_map_free(&earlier);
}

struct hrr_symbol *hrr_recover_registered_code(struct hrr_symbol *symbol)
{
    const struct hrr_module *module = symbol->module;
    bool is_kernel = symbol->kind == HRR_SYMBOL_KERNEL;
    const void *handle = symbol->handle;
    int device = hrr_this_thread.device;
    struct hrr_buffer elf = {0};
    char *name;

    if (module->code_objects || module->loader_was_asked)
        return symbol;
    name = strdup(symbol->name);
    if (!name) {
        hrr_capture_out_of_memory();
        return symbol;
    }
    hrr_registry_unlock();
    fetch(handle, name, is_kernel, device, &elf);
    hrr_registry_lock();
    symbol = hrr_registry_find_symbol(handle);
    if (symbol && symbol->module != module)
        symbol = NULL;
    if (symbol && !module->loader_was_asked)
        hrr_module_store_loaded(symbol->module, &elf, device);
    hrr_buffer_free(&elf);
    free(name);
    return symbol;
}

void hrr_recover_image_begin(struct hrr_module *module)
{
    hrr_rocr_list_code(&module->loaded_earlier);
}

void hrr_recover_image_end(struct hrr_module *module, bool is_loaded)
{
    struct hrr_rocr_query query = {hrr_devices_target(module->first_device),
                                   &module->loaded_earlier, NULL};
    struct hrr_buffer elf = {0};

    if (is_loaded)
        hrr_rocr_copy_code(&query, &elf);
    hrr_registry_lock();
    hrr_module_store_loaded(module, &elf, module->first_device);
    hrr_registry_unlock();
    hrr_buffer_free(&elf);
}
