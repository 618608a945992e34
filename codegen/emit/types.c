/*
 * hrr_api_types.c: each release's signatures and the types that they reach. Equal definitions are
 * written once, and named for what they are, so that a change of the input is a small diff.
 */
#include "codegen/base/text.h"
#include "codegen/emit/emit.h"
#include "codegen/emit/spelling.h"
#include "common/array.h"

#include <inttypes.h>

struct writer {
    struct hrr_buffer *out;
    const struct hrr_api *api;
    struct hrr_index by_text;    /* symbols, by their definitions */
    struct hrr_index by_address; /* symbols of enums, structs and unions, by the type's address */
    struct hrr_index taken;
};

static const char *const flags[] = {"in",   "out",  "machine", "omit", "releases",
                                    "else", "when", "always",  "kept", "ordinal"};

/* Returns the symbol of the constant with this text, which it writes if it is new. */
static const char *intern(struct writer *writer, const char *tag, const char *label,
                          const char *text)
{
    const char *symbol = hrr_index_get(&writer->by_text, text);

    if (symbol)
        return symbol;
    symbol = label;
    for (unsigned form = 2; hrr_index_get(&writer->taken, symbol); form++)
        symbol = hrr_pool_printf("%s_form%u", label, form);
    hrr_index_put(&writer->taken, symbol, symbol);
    hrr_index_put(&writer->by_text, text, symbol);
    hrr_buffer_printf(writer->out, "static const struct %s %s = %s;\n", tag, symbol, text);
    return symbol;
}

static const char *symbol_of(struct writer *writer, const struct hrr_type *type);

static void spell_flags(struct hrr_buffer *text, uint16_t set)
{
    const char *separator = ", .flags = ";

    for (size_t i = 0; i < HRR_COUNT(flags); i++) {
        if (set & (1u << i)) {
            hrr_buffer_printf(text, "%s%s", separator, hrr_spell_constant("field", flags[i]));
            separator = " | ";
        }
    }
}

/* `arguments` is the struct that holds a parameter, and NULL for any other field. */
static void spell_field(struct writer *writer, struct hrr_buffer *text,
                        const struct hrr_field *field, const char *arguments)
{
    const struct hrr_list *roles = &writer->api->vocabulary.words[HRR_WORD_ROLE];

    hrr_buffer_printf(text, "{\"%s\", &%s, .offset = ", field->name,
                      symbol_of(writer, field->type));
    if (arguments)
        hrr_buffer_printf(text, "offsetof(%s, %s)", arguments, field->name);
    else
        hrr_buffer_printf(text, "%u", field->offset);
    spell_flags(text, field->flags);
    if (field->role)
        hrr_buffer_printf(text, ", .role = %s",
                          hrr_spell_constant("role", roles->items[field->role - 1]));
    if (field->count)
        hrr_buffer_printf(text, ", .count = %u", field->count);
    if (field->count_from)
        hrr_buffer_printf(text, ", .count_from = %u", field->count_from);
    if (field->tag_from)
        hrr_buffer_printf(text, ", .tag_from = %u", field->tag_from);
    if (field->when_count)
        hrr_buffer_printf(text, ", .when_count = %u, .when = (const int64_t[])", field->when_count);
    for (unsigned i = 0; i < field->when_count; i++)
        hrr_buffer_printf(text, "%s%" PRId64, i ? ", " : "{", field->when[i]);
    hrr_buffer_append_text(text, field->when_count ? "}}" : "}");
}

static void spell_members(struct writer *writer, struct hrr_buffer *text,
                          const struct hrr_type *type, const char *arguments)
{
    if (type->length == 0)
        return;
    hrr_buffer_printf(text, ", .length = %u", type->length);
    if (type->shape == HRR_SHAPE_ARRAY)
        return;
    hrr_buffer_append_text(text, type->fields
                                     ? ", .fields = (const struct hrr_field[]){\n"
                                     : ", .enumerators = (const struct hrr_enumerator[]){\n");
    for (uint32_t i = 0; i < type->length; i++) {
        hrr_buffer_append_text(text, "    ");
        if (type->fields)
            spell_field(writer, text, &type->fields[i], arguments);
        else
            hrr_buffer_printf(text, "{\"%s\", %" PRId64 "}", type->enumerators[i].name,
                              type->enumerators[i].value);
        hrr_buffer_append_text(text, ",\n");
    }
    hrr_buffer_append_text(text, "}");
}

static const char *label_of(const struct hrr_type *type, const char *element)
{
    const char *shape = hrr_spell_shape(type);

    if (type->name)
        return hrr_pool_printf("%s_%s", shape, hrr_spell_identifier(type->name));
    if (type->shape == HRR_SHAPE_ARRAY)
        return hrr_pool_printf("array%u_of_%s", type->length, element);
    if (element)
        return hrr_pool_printf("pointer_to_%s", element);
    return hrr_pool_printf("%s%u", shape, 8 * type->size);
}

static const char *symbol_of(struct writer *writer, const struct hrr_type *type)
{
    const char *address = hrr_pool_printf("%p", (const void *)type);
    const char *symbol = hrr_index_get(&writer->by_address, address);
    struct hrr_buffer text = {0};
    const char *element;

    if (symbol)
        return symbol;
    element = type->element ? symbol_of(writer, type->element) : NULL;
    hrr_buffer_printf(&text, "{%s, %s, .size = %u", hrr_text_literal(type->name),
                      hrr_spell_constant("shape", hrr_spell_shape(type)), type->size);
    if (type->shape == HRR_SHAPE_HANDLE || type->shape == HRR_SHAPE_CODEC)
        hrr_buffer_printf(&text, ", .kind = %s",
                          hrr_spell_constant(hrr_spell_shape(type), type->name));
    if (element)
        hrr_buffer_printf(&text, ", .element = &%s", element);
    spell_members(writer, &text, type, NULL);
    hrr_buffer_append_text(&text, "}");
    symbol = intern(writer, "hrr_type", label_of(type, element), hrr_pool_adopt(&text));
    if (type->fields || type->enumerators)
        hrr_index_put(&writer->by_address, address, symbol);
    return symbol;
}

static const char *symbol_of_arguments(struct writer *writer, const char *function,
                                       const struct hrr_type *type)
{
    const char *arguments = hrr_pool_printf("struct hrr_args_%s", function);
    struct hrr_buffer text = {0};

    hrr_buffer_printf(&text, "{\"%s\", HRR_SHAPE_STRUCT, .size = sizeof(%s)", function, arguments);
    spell_members(writer, &text, type, arguments);
    hrr_buffer_append_text(&text, "}");
    return intern(writer, "hrr_type", hrr_pool_printf("args_%s", function), hrr_pool_adopt(&text));
}

static const char *symbol_of_result(struct writer *writer, const struct hrr_field *result)
{
    const char *label = hrr_pool_printf("result_%s", symbol_of(writer, result->type));
    struct hrr_buffer text = {0};

    spell_field(writer, &text, result, NULL);
    return intern(writer, "hrr_field", label, hrr_pool_adopt(&text));
}

static const char *spell_signature(struct writer *writer, const struct hrr_api_function *function,
                                   size_t release)
{
    const struct hrr_api_form *form =
        &function->forms[hrr_api_nearest_form(writer->api, function, release)];
    const char *arguments = symbol_of_arguments(writer, function->name, form->arguments);

    return hrr_pool_printf("    {&%s, &%s, %s},\n", arguments,
                           symbol_of_result(writer, form->result),
                           function->forms[release].declared ? "true" : "false");
}

void hrr_emit_types(struct hrr_buffer *out, const struct hrr_api *api)
{
    struct writer writer = {.out = out, .api = api};
    struct hrr_list *rows = hrr_pool_array(api->models.count, sizeof(*rows));

    hrr_buffer_printf(out, "#include \"generated/hrr_api.h\"\n"
                           "#include \"generated/hrr_api_args.h\"\n\n");
    for (size_t i = 0; i < api->functions.count; i++) {
        for (size_t release = 0; release < api->models.count; release++)
            hrr_list_add(&rows[release],
                         spell_signature(&writer, api->functions.items[i], release));
    }
    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_header_model *model = api->models.items[i];

        hrr_buffer_printf(
            out, "\nstatic const struct hrr_signature hip_%u_%u[HRR_API_COUNT] = {\n%s};\n",
            model->major, model->minor, hrr_text_join(rows[i], ""));
    }
    hrr_buffer_printf(out, "\nconst struct hrr_release hrr_releases[HRR_RELEASE_COUNT] = {\n");
    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_header_model *model = api->models.items[i];

        hrr_buffer_printf(out, "    {\"%s\", %u, %u, hip_%u_%u},\n", model->release, model->major,
                          model->minor, model->major, model->minor);
    }
    hrr_buffer_printf(out, "};\n");
}
