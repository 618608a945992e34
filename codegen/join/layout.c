/* One shim serves every release, so what a function takes and returns by value must not change. */
#include "codegen/base/text.h"
#include "codegen/join/checks.h"

/* Whether the two travel in the same registers or bytes. */
static bool passes_alike(const struct hrr_type *left, const struct hrr_type *right)
{
    if (left->size != right->size ||
        (left->shape == HRR_SHAPE_FLOAT) != (right->shape == HRR_SHAPE_FLOAT) ||
        (left->shape == HRR_SHAPE_STRUCT) != (right->shape == HRR_SHAPE_STRUCT))
        return false;
    if (left->shape != HRR_SHAPE_STRUCT)
        return true;
    for (uint32_t i = 0; i < left->length && i < right->length; i++) {
        if (left->fields[i].offset != right->fields[i].offset ||
            !passes_alike(left->fields[i].type, right->fields[i].type))
            return false;
    }
    return left->length == right->length;
}

/* Whether C can spell it, as the output does, by listing its fields one after another. */
static bool is_plain(const struct hrr_type *type)
{
    uint32_t end = 0;

    if (type->shape == HRR_SHAPE_ARRAY)
        return is_plain(type->element);
    for (uint32_t i = 0; type->shape == HRR_SHAPE_STRUCT && i < type->length; i++) {
        if (type->fields[i].offset < end || !is_plain(type->fields[i].type))
            return false;
        end = type->fields[i].offset + type->fields[i].type->size;
    }
    return type->shape != HRR_SHAPE_UNION;
}

static void check_value(const struct hrr_definition *definition, const struct hrr_field *field,
                        const struct hrr_field *newest, const char *release)
{
    if (!is_plain(field->type))
        hrr_refuse(&definition->origin, "'%s' passes a union by value, which a shim cannot do",
                   field->name);
    else if (!passes_alike(field->type, newest->type))
        hrr_refuse(&definition->origin,
                   "'%s' is passed differently in HIP %s, and one shim cannot serve both",
                   field->name, release);
}

static void check_symbol(const struct hrr_api_function *function, const struct hrr_api_form *form)
{
    const char *symbol = form->declared ? form->definition->symbol : NULL;

    if (symbol && !(function->own && hrr_text_is(function->own->mangled, symbol)))
        hrr_refuse(function->own ? &function->own->origin : &form->definition->origin,
                   "it has C++ linkage, so it needs 'mangled: %s'", symbol);
}

void hrr_api_check_layout(const struct hrr_api *api, const struct hrr_api_function *function)
{
    const struct hrr_api_form *newest = &function->forms[function->newest];
    const struct hrr_header_model *model = api->models.items[function->newest];

    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_api_form *form = &function->forms[i];

        if (!form->definition)
            continue;
        for (uint32_t j = 0; j < form->arguments->length; j++)
            check_value(form->definition, &form->arguments->fields[j],
                        &newest->arguments->fields[j], model->release);
        check_value(form->definition, form->result, newest->result, model->release);
        check_symbol(function, form);
    }
    if (newest->result->type->size > sizeof(union hrr_result))
        hrr_refuse(&newest->definition->origin, "its result is larger than union hrr_result");
}
