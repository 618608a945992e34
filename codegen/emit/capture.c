/* hrr_capture.h and hrr_capture.c: the shims that stand in for HIP's functions. */
#include "codegen/emit/emit.h"
#include "codegen/emit/hooks.h"
#include "codegen/emit/spelling.h"

static const struct hrr_hook_family hooks = {"hrr_capture_hook", "void",
                                             "struct hrr_capture_call *call", true};
static const struct hrr_hook_family codecs = {
    "hrr_capture_codec", "void", "struct hrr_capture_call *call, const struct hrr_slot *slot",
    false};

void hrr_emit_capture_header(struct hrr_buffer *out, const struct hrr_api *api)
{
    hrr_buffer_printf(out, "#include \"generated/hrr_api.h\"\n\n");
    hrr_emit_hook_guard(out);
    hrr_buffer_printf(
        out, "struct hrr_capture_call;\n\n"
             "/* Every shim calls this with its `struct hrr_args_NAME`, and returns `result`. */\n"
             "void hrr_capture(unsigned function, void *arguments, union hrr_result *result);\n\n"
             "/* Our own shims, even where another library defines their symbols first. */\n"
             "extern void (*const hrr_capture_shims[HRR_API_COUNT])(void);\n");
    hrr_emit_hook_declarations(out, &hooks, api->vocabulary.capture_hooks);
    hrr_emit_hook_declarations(out, &codecs, api->vocabulary.words[HRR_WORD_CODEC]);
}

static void emit_shim(struct hrr_buffer *out, const struct hrr_api *api,
                      const struct hrr_api_function *function)
{
    const struct hrr_type *result = function->forms[function->newest].result->type;
    const char *member = hrr_spell_result_member(result);
    const char *name = function->name;

    hrr_buffer_printf(out,
                      "static %s\n{\n"
                      "    union hrr_result hrr_result;\n"
                      "    hrr_capture(HRR_API_%s, &(struct hrr_args_%s){%s}, &hrr_result);\n",
                      hrr_spell_prototype(api, function, hrr_pool_printf("shim_%s", name)), name,
                      name, function->parameters.count ? hrr_spell_arguments(function, "") : "0");
    if (member)
        hrr_buffer_printf(out, "    return hrr_result.%s;\n", member);
    else if (result->shape != HRR_SHAPE_VOID)
        hrr_buffer_printf(out,
                          "    %s;\n    memcpy(&hrr_value, &hrr_result, sizeof(hrr_value));\n"
                          "    return hrr_value;\n",
                          hrr_spell_value(result, "hrr_value"));
    hrr_buffer_printf(out, "}\nEXPORT(shim_%s, %s);\n", name, name);
    if (function->own && function->own->mangled)
        hrr_buffer_printf(out, "EXPORT(shim_%s, %s);\n", name, function->own->mangled);
    hrr_buffer_printf(out, "\n");
}

void hrr_emit_capture(struct hrr_buffer *out, const struct hrr_api *api)
{
    hrr_buffer_printf(out, "#include \"generated/hrr_capture.h\"\n\n"
                           "#include \"generated/hrr_api_args.h\"\n\n"
                           "#include <string.h>\n\n"
                           "#define EXPORT(shim, symbol) \\\n"
                           "    extern __typeof__(shim) symbol __attribute__((alias(#shim), "
                           "visibility(\"default\")))\n\n");
    for (size_t i = 0; i < api->functions.count; i++)
        emit_shim(out, api, api->functions.items[i]);
    hrr_buffer_printf(out, "void (*const hrr_capture_shims[HRR_API_COUNT])(void) = {\n");
    for (size_t i = 0; i < api->functions.count; i++) {
        const struct hrr_api_function *function = api->functions.items[i];

        hrr_buffer_printf(out, "    (void (*)(void))shim_%s,\n", function->name);
    }
    hrr_buffer_printf(out, "};\n");
    hrr_emit_hook_table(out, &hooks, api->vocabulary.capture_hooks);
    hrr_emit_hook_table(out, &codecs, api->vocabulary.words[HRR_WORD_CODEC]);
}
