#include "codegen/emit/spelling.h"

#include "codegen/base/text.h"
#include "common/array.h"

#include <ctype.h>

static const char *const shapes[] = {
    "void",    "unsigned", "signed",   "float",   "enum",  "char",   "byte",  "string", "handle",
    "address", "opaque",   "callback", "pointer", "array", "struct", "union", "codec",
};
_Static_assert(HRR_COUNT(shapes) == HRR_SHAPE_CODEC + 1, "every shape needs its name");

const char *hrr_spell_shape(const struct hrr_type *type)
{
    return shapes[type->shape];
}

const char *hrr_spell_meaning(const struct hrr_field *field)
{
    static const char *const directions[] = {"", "in ", "out ", "inout "};
    const struct hrr_type *type = field->type;
    const char *words = directions[field->flags & (HRR_FIELD_IN | HRR_FIELD_OUT)];
    const char *shape;

    if (field->flags & HRR_FIELD_OMIT)
        return hrr_pool_printf("%somitted", words);
    if (field->count || field->count_from)
        words = hrr_pool_printf("%slist of ", words);
    for (; type->shape == HRR_SHAPE_POINTER || type->shape == HRR_SHAPE_ARRAY; type = type->element)
        words = hrr_pool_printf("%s%s", words, type->shape == HRR_SHAPE_ARRAY ? "list of " : "");
    shape = hrr_spell_shape(type);
    if (type->shape == HRR_SHAPE_UNSIGNED || type->shape == HRR_SHAPE_SIGNED ||
        type->shape == HRR_SHAPE_FLOAT)
        return hrr_pool_printf("%s%s%u", words, shape, 8 * type->size);
    if (type->name && !type->fields)
        return hrr_pool_printf("%s%s %s", words, shape, type->name);
    return hrr_pool_printf("%s%s", words, shape);
}

const char *hrr_spell_identifier(const char *text)
{
    char *name = hrr_pool_copy(text);

    for (char *letter = name; *letter; letter++) {
        if (!isalnum((unsigned char)*letter))
            *letter = '_';
    }
    return name;
}

const char *hrr_spell_constant(const char *kind, const char *name)
{
    return hrr_text_upper(hrr_pool_printf("hrr_%s_%s", kind, name));
}

const char *hrr_spell_value(const struct hrr_type *type, const char *name)
{
    switch (type->shape) {
    case HRR_SHAPE_VOID:
        return hrr_pool_printf("void %s", name);
    case HRR_SHAPE_UNSIGNED:
    case HRR_SHAPE_BYTE:
        return hrr_pool_printf("uint%u_t %s", 8 * type->size, name);
    case HRR_SHAPE_SIGNED:
    case HRR_SHAPE_ENUM:
        return hrr_pool_printf("int%u_t %s", 8 * type->size, name);
    case HRR_SHAPE_FLOAT:
        return hrr_pool_printf("%s %s", type->size == sizeof(float) ? "float" : "double", name);
    case HRR_SHAPE_CHAR:
        return hrr_pool_printf("char %s", name);
    case HRR_SHAPE_STRING:
        return hrr_pool_printf("const char *%s", name);
    case HRR_SHAPE_CALLBACK:
        return hrr_pool_printf("void (*%s)(void)", name);
    case HRR_SHAPE_ARRAY:
        return hrr_spell_value(type->element, hrr_pool_printf("%s[%u]", name, type->length));
    case HRR_SHAPE_STRUCT:
        return hrr_pool_printf("struct hrr_hip_%s %s", hrr_spell_identifier(type->name), name);
    default:
        return hrr_pool_printf("void *%s", name);
    }
}

static bool points_to_const(const struct hrr_api *api, const struct hrr_api_function *function,
                            size_t position)
{
    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_definition *definition = function->forms[i].definition;
        const struct hrr_member *member = definition ? definition->members.items[position] : NULL;

        if (member && !(member->type->element && member->type->element->is_const))
            return false;
    }
    return true;
}

const char *hrr_spell_parameter(const struct hrr_api *api, const struct hrr_api_function *function,
                                size_t position)
{
    const struct hrr_field *field = &function->forms[function->newest].arguments->fields[position];
    const char *spelling = hrr_spell_value(field->type, field->name);

    if (hrr_text_starts(spelling, "void *") && points_to_const(api, function, position))
        return hrr_pool_printf("const %s", spelling);
    return spelling;
}

const char *hrr_spell_prototype(const struct hrr_api *api, const struct hrr_api_function *function,
                                const char *name)
{
    struct hrr_list parameters = {0};

    for (size_t i = 0; i < function->parameters.count; i++)
        hrr_list_add(&parameters, hrr_spell_parameter(api, function, i));
    if (parameters.count == 0)
        hrr_list_add(&parameters, "void");
    return hrr_spell_value(function->forms[function->newest].result->type,
                           hrr_pool_printf("%s(%s)", name, hrr_text_join(parameters, ", ")));
}

const char *hrr_spell_arguments(const struct hrr_api_function *function, const char *prefix)
{
    struct hrr_list names = {0};

    for (size_t i = 0; i < function->parameters.count; i++) {
        const struct hrr_api_parameter *parameter = function->parameters.items[i];

        hrr_list_add(&names, hrr_pool_printf("%s%s", prefix, parameter->name));
    }
    return hrr_text_join(names, ", ");
}

const char *hrr_spell_result_member(const struct hrr_type *type)
{
    const char *spelling = hrr_spell_value(type, "");

    if (hrr_text_is(spelling, "int32_t "))
        return "status";
    return hrr_text_is(spelling, "void *") ? "pointer" : NULL;
}
