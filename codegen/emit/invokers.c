/* hrr_invoke.h and hrr_invoke.c: from a struct of arguments to a real call. */
#include "codegen/emit/emit.h"
#include "codegen/emit/spelling.h"

void hrr_emit_invoke_header(struct hrr_buffer *out, const struct hrr_api *api)
{
    (void)api;
    hrr_buffer_printf(out, "#include \"generated/hrr_api.h\"\n\n"
                           "extern hrr_invoker *const hrr_invokers[HRR_API_COUNT];\n");
}

static void emit_invoker(struct hrr_buffer *out, const struct hrr_api *api,
                         const struct hrr_api_function *function)
{
    const struct hrr_type *result = function->forms[function->newest].result->type;
    const char *member = hrr_spell_result_member(result);
    const char *call =
        hrr_pool_printf("((type *)real)(%s)", hrr_spell_arguments(function, "args->"));

    hrr_buffer_printf(out, "INVOKER(%s)\n{\n    typedef %s;\n", function->name,
                      hrr_spell_prototype(api, function, "type"));
    if (function->parameters.count)
        hrr_buffer_printf(out, "    const struct hrr_args_%s *args = arguments;\n", function->name);
    if (result->shape == HRR_SHAPE_VOID)
        hrr_buffer_printf(out, "    %s;\n", call);
    else if (member)
        hrr_buffer_printf(out, "    result->%s = %s;\n", member, call);
    else
        hrr_buffer_printf(out, "    %s = %s;\n    memcpy(result, &value, sizeof(value));\n",
                          hrr_spell_value(result, "value"), call);
    hrr_buffer_printf(out, "}\n\n");
}

void hrr_emit_invokers(struct hrr_buffer *out, const struct hrr_api *api)
{
    hrr_buffer_printf(
        out, "#include \"generated/hrr_invoke.h\"\n\n"
             "#include \"generated/hrr_api_args.h\"\n\n"
             "#include <string.h>\n\n"
             "#define INVOKER(name) \\\n"
             "    static void invoke_##name(void (*real)(void), \\\n"
             "                              __attribute__((unused)) const void *arguments, \\\n"
             "                              __attribute__((unused)) union hrr_result *result)\n\n");
    for (size_t i = 0; i < api->functions.count; i++)
        emit_invoker(out, api, api->functions.items[i]);
    hrr_buffer_printf(out, "hrr_invoker *const hrr_invokers[HRR_API_COUNT] = {\n");
    for (size_t i = 0; i < api->functions.count; i++) {
        const struct hrr_api_function *function = api->functions.items[i];

        hrr_buffer_printf(out, "    invoke_%s,\n", function->name);
    }
    hrr_buffer_printf(out, "};\n");
}
