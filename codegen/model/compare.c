/* What changed from one model to another. */
#include "codegen/base/text.h"
#include "codegen/model/model.h"

#include <inttypes.h>

static const char *describe_member(const struct hrr_member *member)
{
    if (!member->type)
        return hrr_pool_printf("%" PRId64, member->value);
    return hrr_pool_printf("%s at offset %" PRId64, hrr_ctype_spell(member->type), member->value);
}

/* All of a definition but its fields and enumerators. */
static const char *describe(const struct hrr_definition *definition)
{
    if (hrr_definition_is_signature(definition))
        return hrr_pool_printf("%s%s", hrr_function_spell(definition),
                               definition->symbol ? " with C++ linkage" : "");
    if (definition->type)
        return hrr_ctype_spell(definition->type);
    if (definition->kind == HRR_DEFINITION_INCOMPLETE)
        return "incomplete";
    return hrr_pool_printf("%s of %u bytes", hrr_definition_words[definition->kind],
                           definition->size);
}

/* Either description is NULL for what does not exist. */
static void note(struct hrr_list *changes, const char *what, const char *old, const char *new)
{
    if (!old)
        hrr_list_add(changes, hrr_pool_printf("added %s: %s", what, new));
    else if (!new)
        hrr_list_add(changes, hrr_pool_printf("removed %s", what));
    else if (!hrr_text_is(old, new))
        hrr_list_add(changes, hrr_pool_printf("changed %s: %s -> %s", what, old, new));
}

static struct hrr_index describe_members(const struct hrr_definition *definition)
{
    struct hrr_index members = {0};

    for (size_t i = 0; i < definition->members.count; i++) {
        const struct hrr_member *member = definition->members.items[i];

        hrr_index_put(&members, member->name, describe_member(member));
    }
    return members;
}

static void compare_members(struct hrr_list *changes, const struct hrr_definition *old,
                            const struct hrr_definition *new)
{
    struct hrr_index before = describe_members(old);
    struct hrr_index after = describe_members(new);
    struct hrr_list names = hrr_index_names_of_both(&before, &after);
    const char *kind = new->kind == HRR_DEFINITION_ENUM ? "enumerator" : "field";

    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];

        note(changes, hrr_pool_printf("%s %s.%s", kind, new->name, name),
             hrr_index_get(&before, name), hrr_index_get(&after, name));
    }
}

static void compare_definitions(struct hrr_list *changes, const char *kind,
                                const struct hrr_index *before, const struct hrr_index *after)
{
    struct hrr_list names = hrr_index_names_of_both(before, after);

    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const struct hrr_definition *old = hrr_index_get(before, name);
        const struct hrr_definition *new = hrr_index_get(after, name);

        note(changes, hrr_pool_printf("%s %s", kind, name), old ? describe(old) : NULL,
             new ? describe(new) : NULL);
        if (old && new && !hrr_definition_is_signature(new))
            compare_members(changes, old, new);
    }
}

struct hrr_list hrr_model_compare(const struct hrr_header_model *old,
                                  const struct hrr_header_model *new)
{
    struct hrr_list changes = {0};

    compare_definitions(&changes, "function", &old->functions, &new->functions);
    compare_definitions(&changes, "differing dispatch slot", &old->slots, &new->slots);
    compare_definitions(&changes, "type", &old->types, &new->types);
    return changes;
}
