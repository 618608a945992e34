#include "runtime/code/loading.h"

#include "generated/hrr_api_args.h"
#include "model/api/slot.h"
#include "runtime/code/module.h"
#include "runtime/code/recovery.h"
#include "runtime/last_error.h"
#include "runtime/readable.h"
#include "runtime/session.h"
#include "runtime/status.h"

static struct hrr_slot slot_of(const struct hrr_capture_call *call, unsigned role)
{
    return hrr_slot_by_role(call->signature->arguments, call->arguments, role);
}

static void *pointer_of(const struct hrr_capture_call *call, unsigned role)
{
    struct hrr_slot slot = slot_of(call, role);

    return hrr_slot_pointer(&slot);
}

void hrr_loading_forget(struct hrr_capture_call *call)
{
    hrr_registry_lock();
    hrr_registry_remove_module(pointer_of(call, HRR_ROLE_MODULE));
    hrr_registry_unlock();
}

static uint64_t count_library_kernels(const void *library)
{
    unsigned count = 0;
    struct hrr_args_hipLibraryGetKernelCount arguments = {&count, (void *)library};

    hrr_capture_ask(HRR_API_hipLibraryGetKernelCount, &arguments);
    return count;
}

static void recover_code(struct hrr_capture_call *call, const void *handle)
{
    /* A library is loaded only when something is asked of it. */
    if (handle && slot_of(call, HRR_ROLE_MODULE).field->type->element->kind == HRR_HANDLE_LIBRARY)
        count_library_kernels(handle);
    hrr_recover_image_end(call->module, handle != NULL);
    if (!call->module->code_objects)
        call->unreplayable = "no code for the device could be stored from its image";
}

static void keep_module(struct hrr_capture_call *call)
{
    const void *handle = NULL;

    if (call->succeeded)
        hrr_capture_read((void *)&handle, pointer_of(call, HRR_ROLE_MODULE), sizeof handle);
    if (!call->module->code_objects)
        recover_code(call, handle);
    if (!handle) {
        hrr_module_free(call->module);
        return;
    }
    hrr_registry_lock();
    hrr_registry_add_module(handle, call->module);
    hrr_registry_unlock();
}

/* Needs the registry's lock. */
static void add_kernel(struct hrr_module *module, const void *handle, const char *name)
{
    struct hrr_symbol symbol = {.kind = HRR_SYMBOL_KERNEL, .module = module, .handle = handle};

    if (!module || !name || hrr_registry_find_symbol(handle))
        return;
    symbol.name = hrr_arena_strdup(&module->arena, name);
    if (symbol.name)
        hrr_registry_add_symbol(&symbol);
    else
        hrr_capture_out_of_memory();
}

static const char *ask_name(const void *kernel)
{
    const char *name = NULL;
    struct hrr_args_hipKernelGetName arguments = {(void *)&name, (void *)kernel};

    return hrr_capture_ask(HRR_API_hipKernelGetName, &arguments) == HRR_STATUS_SUCCESS ? name
                                                                                       : NULL;
}

static void keep_kernels(struct hrr_capture_call *call)
{
    struct hrr_slot found = slot_of(call, HRR_ROLE_KERNEL);
    const void *const *handles = hrr_slot_pointer(&found);
    const char *given_name = pointer_of(call, HRR_ROLE_NAME);
    uint64_t count = 0;

    hrr_slot_count(&found, NULL, &count);
    /* An enumeration leaves the rest of a larger array as it was. */
    if (!given_name && count > count_library_kernels(pointer_of(call, HRR_ROLE_MODULE)))
        count = count_library_kernels(pointer_of(call, HRR_ROLE_MODULE));
    if (!hrr_capture_readable(handles, count * sizeof *handles))
        return;
    for (uint64_t i = 0; i < count && handles[i]; i++) {
        const char *name = given_name ? given_name : ask_name(handles[i]);

        hrr_registry_lock();
        add_kernel(hrr_registry_find_module(pointer_of(call, HRR_ROLE_MODULE)), handles[i], name);
        hrr_registry_unlock();
    }
}

/* The handle is another name for a registered kernel. */
static void keep_alias(const struct hrr_args_hipGetFuncBySymbol *arguments)
{
    const void *handle = NULL;

    if (!hrr_capture_read((void *)&handle, arguments->functionPtr, sizeof handle))
        return;
    hrr_registry_lock();
    const struct hrr_symbol *stub = hrr_registry_find_symbol(arguments->symbolPtr);
    if (stub)
        add_kernel(stub->module, handle, stub->name);
    hrr_registry_unlock();
}

void hrr_loading_after(struct hrr_capture_call *call)
{
    if (call->module)
        keep_module(call);
    if (call->function->effect != HRR_EFFECT_FIND_KERNEL || !call->succeeded)
        return;
    if (call->api == HRR_API_hipGetFuncBySymbol)
        keep_alias(call->arguments);
    else
        keep_kernels(call);
}
