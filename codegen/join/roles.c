#include "codegen/join/roles.h"

#include "codegen/base/text.h"

/* A role's type is one of these, a kind of handle, or a codec. */
#define PLAIN_TYPES "number address text struct opaque"

static const char *type_word(const struct hrr_type *type)
{
    switch (type->shape) {
    case HRR_SHAPE_UNSIGNED:
    case HRR_SHAPE_SIGNED:
    case HRR_SHAPE_ENUM:
        return "number";
    case HRR_SHAPE_ADDRESS:
        return "address";
    case HRR_SHAPE_STRING:
        return "text";
    case HRR_SHAPE_STRUCT:
        return "struct";
    case HRR_SHAPE_OPAQUE:
        return "opaque";
    default:
        return type->name;
    }
}

static struct hrr_list types_of(const struct hrr_word *role)
{
    struct hrr_list types = {0};

    for (size_t i = 0; i < role->types.count; i++)
        hrr_list_add(&types, ((const struct hrr_node *)role->types.items[i])->text);
    if (types.count == 0)
        hrr_list_add(&types, "number");
    return types;
}

static bool leads_to_const(const struct hrr_header_model *model, const struct hrr_ctype *type,
                           const struct hrr_type *meaning)
{
    for (; meaning->element && hrr_model_expand(model, type)->element; meaning = meaning->element)
        type = hrr_model_expand(model, type)->element;
    type = hrr_model_expand(model, type);
    return type->element && type->element->is_const;
}

void hrr_roles_check_type(const struct hrr_scope *scope, const struct hrr_subject *subject,
                          const struct hrr_field *field)
{
    const struct hrr_index *roles = &scope->api->manifest->words[HRR_WORD_ROLE];
    const char *name = subject->annotation->role;
    const struct hrr_word *role = name ? hrr_index_get(roles, name) : NULL;
    const struct hrr_type *inner = hrr_type_innermost(field->type);

    if (!role)
        return;
    if (!hrr_list_holds(types_of(role), type_word(inner)))
        hrr_refuse(&subject->origin, "%s (%s) cannot have the role '%s', whose type is %s",
                   subject->label, hrr_ctype_spell(subject->type), name,
                   hrr_text_join(types_of(role), " or "));
    /* A codec's pointer only names what is written, as a variable's symbol does. */
    else if (role->is_written && inner->shape != HRR_SHAPE_CODEC &&
             leads_to_const(scope->model, subject->type, field->type))
        hrr_refuse(&subject->origin, "%s (%s) points to const, but the role '%s' is written",
                   subject->label, hrr_ctype_spell(subject->type), name);
}

/* One function's roles in one release. */
struct casting {
    const struct hrr_api *api;
    struct hrr_origin origin;
    const char *effect;
    struct hrr_list uses;        /* its traits' come first, and so override its effect's */
    struct hrr_index present;    /* every role, however deep in its structs */
    struct hrr_index parameters; /* their names, by role */
};

static const struct hrr_role_use *use_of(const struct casting *casting, const char *role)
{
    for (size_t i = 0; i < casting->uses.count; i++) {
        const struct hrr_role_use *use = casting->uses.items[i];

        if (hrr_list_holds(use->roles, role))
            return use;
    }
    return NULL;
}

static const char *role_of(const struct casting *casting, const struct hrr_field *field)
{
    return field->role ? casting->api->vocabulary.words[HRR_WORD_ROLE].items[field->role - 1]
                       : NULL;
}

static void gather(struct casting *casting, const struct hrr_field *field)
{
    const struct hrr_type *type = hrr_type_innermost(field->type);

    if (field->role)
        hrr_index_put(&casting->present, role_of(casting, field), NULL);
    for (uint32_t i = 0; type->fields && i < type->length; i++)
        gather(casting, &type->fields[i]);
}

static void check_parameter(struct casting *casting, const struct hrr_field *field)
{
    const char *role = role_of(casting, field);
    const struct hrr_role_use *use = use_of(casting, role);
    const char *rival = hrr_index_get(&casting->parameters, role);

    if (!use)
        hrr_refuse(&casting->origin,
                   "parameter '%s' has the role '%s', which the effect %s neither needs nor takes",
                   field->name, role, casting->effect);
    else if (!(field->flags & use->flags))
        hrr_refuse(&casting->origin, "parameter '%s' has the role '%s', so it must be marked %s",
                   field->name, role, use->direction);
    if (rival)
        hrr_refuse(&casting->origin, "parameters '%s' and '%s' both have the role '%s'", rival,
                   field->name, role);
    hrr_index_put(&casting->parameters, role, field->name);
}

static void check_need(const struct casting *casting, const struct hrr_role_use *use)
{
    for (size_t i = 0; i < use->roles.count; i++) {
        if (hrr_index_has(&casting->present, use->roles.items[i]))
            return;
    }
    hrr_refuse(&casting->origin, "no parameter has the role '%s', which %s asks for",
               hrr_text_join(use->roles, "' or '"), use->origin.key);
}

static void check_form(struct casting casting, const struct hrr_type *arguments)
{
    for (uint32_t i = 0; i < arguments->length; i++) {
        gather(&casting, &arguments->fields[i]);
        if (arguments->fields[i].role)
            check_parameter(&casting, &arguments->fields[i]);
    }
    for (size_t i = 0; i < casting.uses.count; i++) {
        const struct hrr_role_use *use = casting.uses.items[i];

        if (use->is_needed)
            check_need(&casting, use);
    }
}

/* False for an unknown word, which is refused elsewhere. */
static bool add_uses(struct casting *casting, enum hrr_word_kind kind, const struct hrr_node *name)
{
    const struct hrr_word *word = hrr_index_get(&casting->api->manifest->words[kind], name->text);

    for (size_t i = 0; word && i < word->uses.count; i++)
        hrr_list_add(&casting->uses, word->uses.items[i]);
    return word != NULL;
}

void hrr_roles_check_function(const struct hrr_api *api, const struct hrr_api_function *function)
{
    const struct hrr_function_entry *entry = function->entry;
    struct casting casting = {.api = api, .origin = hrr_api_origin(function)};

    for (size_t i = 0; i < entry->traits.count; i++)
        add_uses(&casting, HRR_WORD_TRAIT, entry->traits.items[i]);
    if (!entry->effect || !add_uses(&casting, HRR_WORD_EFFECT, entry->effect))
        return;
    casting.effect = entry->effect->text;
    for (size_t i = 0; i < api->models.count; i++) {
        if (function->forms[i].definition)
            check_form(casting, function->forms[i].arguments);
    }
}

static void check_word(const struct hrr_manifest *manifest, const struct hrr_word *word)
{
    const struct hrr_index *roles = &manifest->words[HRR_WORD_ROLE];
    struct hrr_list types = hrr_list_split(PLAIN_TYPES, ' ');

    for (size_t i = 0; i < word->uses.count; i++) {
        const struct hrr_role_use *use = word->uses.items[i];

        for (size_t j = 0; j < use->roles.count; j++) {
            if (!hrr_index_has(roles, use->roles.items[j]))
                hrr_refuse_missing(&use->origin, "role", use->roles.items[j], roles);
        }
    }
    for (size_t i = 0; i < word->types.count; i++) {
        const struct hrr_node *type = word->types.items[i];

        if (!hrr_list_holds(types, type->text) && !hrr_index_has(&manifest->handles, type->text) &&
            !hrr_index_has(&manifest->words[HRR_WORD_CODEC], type->text))
            hrr_refuse(&type->origin, "'%s' is no kind of handle, no codec, and none of %s",
                       type->text, hrr_text_join(types, ", "));
    }
}

void hrr_roles_check_words(const struct hrr_api *api)
{
    for (size_t kind = 0; kind < HRR_WORD_KINDS; kind++) {
        struct hrr_list words = hrr_index_items(&api->manifest->words[kind]);

        for (size_t i = 0; i < words.count; i++)
            check_word(api->manifest, words.items[i]);
    }
}
