/* hrr_api_args.h: a struct for each function's arguments, and the structs that HIP passes whole. */
#include "codegen/emit/emit.h"
#include "codegen/emit/spelling.h"

static void emit_value_type(struct hrr_buffer *out, struct hrr_index *written,
                            const struct hrr_type *type)
{
    const char *name;

    while (type->shape == HRR_SHAPE_ARRAY)
        type = type->element;
    if (type->shape != HRR_SHAPE_STRUCT || hrr_index_get(written, type->name))
        return;
    hrr_index_put(written, type->name, type);
    for (uint32_t i = 0; i < type->length; i++)
        emit_value_type(out, written, type->fields[i].type);
    name = hrr_spell_identifier(type->name);
    hrr_buffer_printf(out, "\nstruct hrr_hip_%s {\n", name);
    for (uint32_t i = 0; i < type->length; i++)
        hrr_buffer_printf(out, "    %s;\n",
                          hrr_spell_value(type->fields[i].type, type->fields[i].name));
    hrr_buffer_printf(out, "};\n_Static_assert(sizeof(struct hrr_hip_%s) == %u, \"HIP's size\");\n",
                      name, type->size);
}

void hrr_emit_args_header(struct hrr_buffer *out, const struct hrr_api *api)
{
    struct hrr_index written = {0};

    hrr_buffer_printf(out, "#include <stdint.h>\n");
    for (size_t i = 0; i < api->functions.count; i++) {
        const struct hrr_api_function *function = api->functions.items[i];
        const struct hrr_api_form *form = &function->forms[function->newest];

        emit_value_type(out, &written, form->result->type);
        for (uint32_t j = 0; j < form->arguments->length; j++)
            emit_value_type(out, &written, form->arguments->fields[j].type);
        hrr_buffer_printf(out, "\nstruct hrr_args_%s {\n", function->name);
        for (size_t j = 0; j < function->parameters.count; j++)
            hrr_buffer_printf(out, "    %s;\n", hrr_spell_parameter(api, function, j));
        hrr_buffer_printf(out, "%s};\n", function->parameters.count ? "" : "    char none;\n");
    }
}
