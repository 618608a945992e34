/* A name in the manifest need exist in only one release, so these checks look at them all. */
#include "codegen/base/text.h"
#include "codegen/join/checks.h"

#include <string.h>

#define MOST_TRAITS 31
#define MOST_ROLES UINT8_MAX

struct names {
    const struct hrr_api *api;
    struct hrr_index types;
    struct hrr_index enumerators;
};

static void require(const struct hrr_origin *origin, const char *what, const char *name,
                    const struct hrr_index *known)
{
    if (name && !hrr_index_get(known, name))
        hrr_refuse_missing(origin, what, name, known);
}

static void require_word(const struct names *names, const struct hrr_origin *origin,
                         enum hrr_word_kind kind, const char *word)
{
    require(origin, hrr_word_kinds[kind], word, &names->api->manifest->words[kind]);
}

static void check_annotation(const struct names *names, const struct hrr_annotation *annotation)
{
    if (!annotation)
        return;
    require_word(names, &annotation->origin, HRR_WORD_ROLE, annotation->role);
    require_word(names, &annotation->origin, HRR_WORD_CODEC, annotation->codec);
    require(&annotation->origin, "handle kind", annotation->handle, &names->api->manifest->handles);
    for (size_t i = 0; i < annotation->when.count; i++)
        require(&annotation->origin, "enumerator", annotation->when.items[i], &names->enumerators);
}

/* `known` is NULL where the keys are the manifest's to choose. */
static void check_annotations(const struct names *names, const struct hrr_index *annotations,
                              const char *what, const struct hrr_index *known)
{
    struct hrr_list keys = hrr_index_names(annotations);

    for (size_t i = 0; i < keys.count; i++) {
        const struct hrr_annotation *annotation = hrr_index_get(annotations, keys.items[i]);

        if (known)
            require(&annotation->origin, what, keys.items[i], known);
        check_annotation(names, annotation);
    }
}

static bool has_differing_slot(const struct hrr_api *api, const char *name)
{
    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_header_model *model = api->models.items[i];

        if (hrr_index_get(&model->slots, name))
            return true;
    }
    return false;
}

static struct hrr_index parameter_names(const struct hrr_api_function *function)
{
    struct hrr_index spellings = {0};

    for (size_t i = 0; i < function->parameters.count; i++) {
        const struct hrr_api_parameter *parameter = function->parameters.items[i];

        for (size_t j = 0; j < parameter->spellings.count; j++)
            hrr_index_put(&spellings, parameter->spellings.items[j], parameter);
    }
    return spellings;
}

static void check_function(const struct names *names, const struct hrr_function_entry *entry)
{
    const struct hrr_index *functions = &names->api->functions_by_name;
    const struct hrr_api_function *function = hrr_index_get(functions, entry->name);
    struct hrr_index parameters = function ? parameter_names(function) : (struct hrr_index){0};

    require(&entry->origin, "function", entry->name, functions);
    if (entry->declaration)
        require(&entry->declaration->origin, "function", entry->declaration->like, functions);
    if (entry->effect)
        require_word(names, &entry->effect->origin, HRR_WORD_EFFECT, entry->effect->text);
    for (size_t i = 0; i < entry->traits.count; i++) {
        const struct hrr_node *trait = entry->traits.items[i];

        require_word(names, &trait->origin, HRR_WORD_TRAIT, trait->text);
    }
    if (entry->trust_slot && !has_differing_slot(names->api, entry->name))
        hrr_refuse(&entry->origin, "no release's dispatch slot differs, so drop 'trust_slot'");
    check_annotations(names, &entry->parameters, "parameter", function ? &parameters : NULL);
    check_annotation(names, entry->returns);
}

static void list_paths(const struct hrr_header_model *model, const struct hrr_definition *record,
                       const char *prefix, struct hrr_index *paths)
{
    for (size_t i = 0; hrr_definition_has_fields(record) && i < record->members.count; i++) {
        const struct hrr_member *member = record->members.items[i];
        const char *path = hrr_pool_printf("%s%s", prefix, member->name);
        const char *inner = hrr_pool_printf("%s.%s", record->name, member->name);

        hrr_index_put(paths, path, member);
        list_paths(model, hrr_index_get(&model->types, inner), hrr_pool_printf("%s.", path), paths);
    }
}

static void check_type(const struct names *names, const struct hrr_type_entry *entry)
{
    const struct hrr_ctype *type = hrr_ctype_named(entry->name);
    bool exists = hrr_index_get(&names->types, entry->name) != NULL;
    struct hrr_index paths = {0};

    require(&entry->origin, "type", entry->name, &names->types);
    for (size_t i = 0; i < names->api->models.count; i++) {
        const struct hrr_header_model *model = names->api->models.items[i];

        list_paths(model, hrr_model_definition(model, type), "", &paths);
        if (entry->whole && hrr_index_get(&model->types, entry->name) &&
            (hrr_model_expand(model, type)->kind != HRR_CTYPE_POINTER ||
             !hrr_annotation_has_meaning(entry->whole) || strchr(entry->whole->text, ' ')))
            hrr_refuse(&entry->origin, "only a typedef of a pointer is annotated as a whole, with "
                                       "one of address, opaque and handle=");
    }
    check_annotations(names, &entry->fields, "field", exists ? &paths : NULL);
    check_annotation(names, entry->whole);
}

static void check_variant(const struct names *names, const struct hrr_type_entry *variant)
{
    struct hrr_list arms = hrr_index_items(&variant->fields);

    if (hrr_index_get(&names->types, variant->name) || hrr_builtin_find(variant->name))
        hrr_refuse(&variant->origin, "the headers have a type of this name");
    if (arms.count == 0)
        hrr_refuse(&variant->origin, "the variant has no arms");
    for (size_t i = 0; i < arms.count; i++) {
        const struct hrr_annotation *arm = arms.items[i];

        if (!arm->as)
            hrr_refuse(&arm->origin, "an arm of a variant needs as=");
    }
    check_annotations(names, &variant->fields, "arm", NULL);
}

static void require_each(struct hrr_list nodes, const char *what, const struct hrr_index *known)
{
    for (size_t i = 0; i < nodes.count; i++) {
        const struct hrr_node *node = nodes.items[i];

        require(&node->origin, what, node->text, known);
    }
}

static void check_limit(const struct hrr_manifest *manifest, enum hrr_word_kind kind, size_t most)
{
    struct hrr_list words = hrr_index_items(&manifest->words[kind]);

    if (words.count > most)
        hrr_refuse(&((const struct hrr_word *)words.items[most])->origin,
                   "the tables have room for %zu %ss", most, hrr_word_kinds[kind]);
}

static void gather(struct names *names, const struct hrr_header_model *model)
{
    struct hrr_list definitions = hrr_index_items(&model->types);

    for (size_t i = 0; i < definitions.count; i++) {
        const struct hrr_definition *definition = definitions.items[i];

        hrr_index_put(&names->types, definition->name, definition);
        for (size_t j = 0; j < definition->members.count; j++) {
            const struct hrr_member *member = definition->members.items[j];

            if (!member->type)
                hrr_index_put(&names->enumerators, member->name, member);
        }
    }
}

void hrr_api_check_names(const struct hrr_api *api)
{
    const struct hrr_manifest *manifest = api->manifest;
    struct names names = {.api = api};
    struct hrr_list entries;

    for (size_t i = 0; i < api->models.count; i++)
        gather(&names, api->models.items[i]);
    entries = hrr_index_items(&manifest->functions);
    for (size_t i = 0; i < entries.count; i++)
        check_function(&names, entries.items[i]);
    entries = hrr_index_items(&manifest->types);
    for (size_t i = 0; i < entries.count; i++)
        check_type(&names, entries.items[i]);
    entries = hrr_index_items(&manifest->variants);
    for (size_t i = 0; i < entries.count; i++)
        check_variant(&names, entries.items[i]);
    entries = hrr_index_items(&manifest->handles);
    for (size_t i = 0; i < entries.count; i++)
        require_each(((const struct hrr_handle_entry *)entries.items[i])->types, "type",
                     &names.types);
    entries = hrr_index_items(&manifest->bindings);
    for (size_t i = 0; i < entries.count; i++)
        require_each(((const struct hrr_binding_entry *)entries.items[i])->functions, "function",
                     &api->functions_by_name);
    check_limit(manifest, HRR_WORD_TRAIT, MOST_TRAITS);
    check_limit(manifest, HRR_WORD_ROLE, MOST_ROLES);
}
