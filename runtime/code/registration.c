/*
 * What a compiled program registers from its constructors. It may register thousands of bundles
 * and use three, so these only remember pointers: they read no image and open no archive.
 */
#include "generated/hrr_api_args.h"
#include "generated/hrr_capture.h"
#include "runtime/code/registry.h"
#include "runtime/dispatch.h"
#include "runtime/session.h"

#include <stdlib.h>

/* What the compiler passes to __hipRegisterFatBinary. */
struct fat_binary_wrapper {
    uint32_t magic;
    uint32_t version;
    const void *bundle;
};

void hrr_capture_hook_register_fat_binary(struct hrr_capture_call *call)
{
    const struct hrr_args___hipRegisterFatBinary *arguments = call->arguments;
    const struct fat_binary_wrapper *wrapper = arguments->data;

    hrr_capture_forward(call);
    /* The runtime has read any wrapper for which it returns a handle. */
    if (!call->result->pointer || !hrr_session_is_wanted())
        return;
    hrr_registry_lock();
    if (!hrr_registry_find_module(call->result->pointer)) {
        struct hrr_module *module = calloc(1, sizeof *module);

        if (module)
            module->fat_binary = wrapper->bundle;
        hrr_registry_add_module(call->result->pointer, module);
    }
    hrr_registry_unlock();
}

void hrr_capture_hook_unregister_fat_binary(struct hrr_capture_call *call)
{
    const struct hrr_args___hipUnregisterFatBinary *arguments = call->arguments;

    hrr_registry_lock();
    hrr_registry_remove_module(arguments->modules);
    hrr_registry_unlock();
    hrr_capture_forward(call);
}

static void register_symbol(struct hrr_capture_call *call, const void *module,
                            struct hrr_symbol symbol)
{
    hrr_capture_forward(call);
    hrr_registry_lock();
    symbol.module = hrr_registry_find_module(module);
    if (symbol.module && symbol.name)
        hrr_registry_add_symbol(&symbol);
    hrr_registry_unlock();
}

static void register_variable(struct hrr_capture_call *call, const void *module,
                              enum hrr_symbol_kind kind, const void *handle, const char *name,
                              struct hrr_variable_details details)
{
    register_symbol(
        call, module,
        (struct hrr_symbol){.kind = kind, .handle = handle, .name = name, .details = &details});
}

void hrr_capture_hook_register_function(struct hrr_capture_call *call)
{
    const struct hrr_args___hipRegisterFunction *arguments = call->arguments;
    struct hrr_symbol symbol = {
        .kind = HRR_SYMBOL_KERNEL,
        .handle = arguments->hostFunction,
        .name = arguments->deviceName,
    };

    register_symbol(call, arguments->modules, symbol);
}

void hrr_capture_hook_register_variable(struct hrr_capture_call *call)
{
    const struct hrr_args___hipRegisterVar *arguments = call->arguments;
    struct hrr_variable_details details = {
        .size = arguments->size,
        .constant = arguments->constant,
        .external = arguments->ext,
    };

    register_variable(call, arguments->modules, HRR_SYMBOL_GLOBAL, arguments->var,
                      arguments->hostVar, details);
}

void hrr_capture_hook_register_managed_variable(struct hrr_capture_call *call)
{
    const struct hrr_args___hipRegisterManagedVar *arguments = call->arguments;
    struct hrr_variable_details details = {
        .size = arguments->size,
        .initial = arguments->init_value,
        .alignment = arguments->align,
    };

    register_variable(call, arguments->hipModule, HRR_SYMBOL_MANAGED, arguments->pointer,
                      arguments->name, details);
}

void hrr_capture_hook_register_surface(struct hrr_capture_call *call)
{
    const struct hrr_args___hipRegisterSurface *arguments = call->arguments;
    struct hrr_variable_details details = {
        .dimensions = (unsigned)arguments->type,
        .external = arguments->ext,
    };

    register_variable(call, arguments->modules, HRR_SYMBOL_SURFACE, arguments->var,
                      arguments->hostVar, details);
}

void hrr_capture_hook_register_texture(struct hrr_capture_call *call)
{
    const struct hrr_args___hipRegisterTexture *arguments = call->arguments;
    struct hrr_variable_details details = {
        .dimensions = (unsigned)arguments->type,
        .normalized = arguments->norm,
        .external = arguments->ext,
    };

    register_variable(call, arguments->modules, HRR_SYMBOL_TEXTURE, arguments->var,
                      arguments->hostVar, details);
}
