#include "codegen/model/model.h"

#include "codegen/base/text.h"

#include <stdlib.h>
#include <string.h>

/* A damaged model could hold a ring of typedefs. */
#define LONGEST_TYPEDEF_CHAIN 16

const char *const hrr_definition_words[HRR_DEFINITION_KINDS] = {
    "function", "slot", "typedef", "enum", "struct", "union", "incomplete",
};

void hrr_model_add(struct hrr_header_model *model, const struct hrr_definition *definition)
{
    struct hrr_index *index = &model->types;

    if (hrr_definition_is_signature(definition))
        index = definition->kind == HRR_DEFINITION_SLOT ? &model->slots : &model->functions;
    hrr_index_put(index, definition->name, definition);
}

const struct hrr_ctype *hrr_model_expand(const struct hrr_header_model *model,
                                         const struct hrr_ctype *type)
{
    for (int i = 0; i < LONGEST_TYPEDEF_CHAIN && type->kind == HRR_CTYPE_NAME; i++) {
        const struct hrr_definition *definition = hrr_index_get(&model->types, type->name);

        if (!definition || definition->kind != HRR_DEFINITION_TYPEDEF)
            break;
        type = definition->type;
    }
    return type;
}

const struct hrr_definition *hrr_model_definition(const struct hrr_header_model *model,
                                                  const struct hrr_ctype *type)
{
    type = hrr_model_expand(model, type);
    return type->kind == HRR_CTYPE_NAME ? hrr_index_get(&model->types, type->name) : NULL;
}

bool hrr_definition_is_signature(const struct hrr_definition *definition)
{
    return definition->kind == HRR_DEFINITION_FUNCTION || definition->kind == HRR_DEFINITION_SLOT;
}

bool hrr_definition_has_fields(const struct hrr_definition *definition)
{
    return definition &&
           (definition->kind == HRR_DEFINITION_STRUCT || definition->kind == HRR_DEFINITION_UNION);
}

bool hrr_member_is_unnamed(const struct hrr_member *member)
{
    size_t length = strcspn(member->name, "#");
    const char *word = hrr_pool_slice(member->name, length);

    return hrr_text_is(word, "union") || hrr_text_is(word, "struct");
}

uint32_t hrr_model_size(const struct hrr_header_model *model, const struct hrr_ctype *type)
{
    const struct hrr_definition *definition;
    const struct hrr_builtin *builtin;
    uint32_t count = 1;

    type = hrr_model_expand(model, type);
    for (int i = 0; i < LONGEST_TYPEDEF_CHAIN && type->kind == HRR_CTYPE_ARRAY; i++) {
        count *= type->length;
        type = hrr_model_expand(model, type->element);
    }
    if (type->kind != HRR_CTYPE_NAME)
        return count * (uint32_t)sizeof(void *);
    builtin = hrr_builtin_find(type->name);
    if (builtin)
        return count * builtin->size;
    definition = hrr_index_get(&model->types, type->name);
    return definition ? count * definition->size : 0;
}

static const char *declare(const struct hrr_ctype *type, const char *name)
{
    const char *spelling = hrr_ctype_spell(type);

    return hrr_pool_printf("%s%s%s", spelling, hrr_text_ends(spelling, "*") ? "" : " ", name);
}

const char *hrr_function_spell(const struct hrr_definition *function)
{
    struct hrr_list parameters = {0};

    for (size_t i = 0; i < function->members.count; i++) {
        const struct hrr_member *parameter = function->members.items[i];

        hrr_list_add(&parameters, declare(parameter->type, parameter->name));
    }
    return hrr_pool_printf("%s(%s)", declare(function->type, function->name),
                           parameters.count ? hrr_text_join(parameters, ", ") : "void");
}

bool hrr_release_name_is_valid(const char *name)
{
    for (int part = 0; part < 3; part++) {
        size_t digits = strspn(name, "0123456789");

        if (digits == 0 || digits > (part < 2 ? 2 : 8) || name[digits] != (part < 2 ? '.' : '\0'))
            return false;
        name += digits + 1;
    }
    return true;
}

static unsigned series_of(unsigned long major, unsigned long minor)
{
    return (unsigned)(100 * major + minor);
}

unsigned hrr_release_series(const char *name)
{
    if (!hrr_release_name_is_valid(name) &&
        !hrr_release_name_is_valid(hrr_pool_printf("%s.0", name)))
        return 0;
    return series_of(strtoul(name, NULL, 10), strtoul(strchr(name, '.') + 1, NULL, 10));
}

unsigned hrr_model_series(const struct hrr_header_model *model)
{
    return series_of(model->major, model->minor);
}
