#include "codegen/join/subject.h"

#include "codegen/base/text.h"

static void index_type(struct hrr_scope *scope, const struct hrr_type_entry *entry)
{
    const struct hrr_definition *record =
        hrr_model_definition(scope->model, hrr_ctype_named(entry->name));
    struct hrr_list paths = hrr_index_names(&entry->fields);
    const struct hrr_type_entry *rival;

    if (entry->whole)
        hrr_index_put(&scope->annotations, entry->name, entry->whole);
    if (entry->whole || !record)
        return;
    rival = hrr_index_get(&scope->entries, record->name);
    if (rival)
        hrr_refuse(&entry->origin, "this is the same type as %s, which is annotated at %s:%u",
                   rival->name, rival->origin.file, rival->origin.line);
    hrr_index_put(&scope->entries, record->name, entry);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];

        hrr_index_put(&scope->annotations, hrr_pool_printf("%s.%s", record->name, path),
                      hrr_index_get(&entry->fields, path));
    }
}

static void index_handle(struct hrr_scope *scope, const struct hrr_handle_entry *entry)
{
    for (size_t i = 0; i < entry->types.count; i++) {
        const struct hrr_node *name = entry->types.items[i];
        const struct hrr_ctype *type = hrr_model_expand(scope->model, hrr_ctype_named(name->text));
        const char *rival = hrr_index_get(&scope->handle_types, name->text);
        const struct hrr_definition *target;

        if (!hrr_index_get(&scope->model->types, name->text))
            continue;
        if (type->kind != HRR_CTYPE_POINTER) {
            hrr_refuse(&name->origin, "%s is no pointer, so it cannot be a handle", name->text);
            continue;
        }
        if (rival)
            hrr_refuse(&name->origin, "%s is also a handle of kind %s", name->text, rival);
        hrr_index_put(&scope->handle_types, name->text, entry->name);
        target = hrr_model_definition(scope->model, type->element);
        if (target)
            hrr_index_put(&scope->handle_targets, target->name, entry->name);
    }
}

static void index_enumerators(struct hrr_scope *scope, const struct hrr_definition *definition)
{
    for (size_t i = 0; i < definition->members.count; i++) {
        const struct hrr_member *member = definition->members.items[i];

        if (!member->type)
            hrr_index_put(&scope->enumerators, member->name, member);
    }
}

struct hrr_scope *hrr_scope_create(const struct hrr_api *api, const struct hrr_header_model *model)
{
    struct hrr_scope *scope = HRR_NEW(struct hrr_scope);
    struct hrr_list types = hrr_index_items(&api->manifest->types);
    struct hrr_list handles = hrr_index_items(&api->manifest->handles);
    struct hrr_list definitions = hrr_index_items(&model->types);

    scope->api = api;
    scope->model = model;
    for (size_t i = 0; i < types.count; i++)
        index_type(scope, types.items[i]);
    for (size_t i = 0; i < handles.count; i++)
        index_handle(scope, handles.items[i]);
    for (size_t i = 0; i < definitions.count; i++)
        index_enumerators(scope, definitions.items[i]);
    return scope;
}

struct hrr_subject *hrr_subject_create(const char *name, const char *label,
                                       const struct hrr_ctype *type,
                                       const struct hrr_annotation *annotation,
                                       struct hrr_origin fallback)
{
    static const struct hrr_annotation none;
    struct hrr_subject *subject = HRR_NEW(struct hrr_subject);

    subject->name = annotation && annotation->name ? annotation->name : name;
    subject->label = label;
    subject->origin = annotation ? annotation->origin : fallback;
    subject->type = type;
    subject->annotation = annotation ? annotation : &none;
    hrr_list_add(&subject->spellings, name);
    return subject;
}

const struct hrr_member *hrr_subject_find_tag(const struct hrr_scope *scope,
                                              const struct hrr_subject *subject)
{
    for (size_t i = 0; i < subject->siblings.count; i++) {
        const struct hrr_member *sibling = subject->siblings.items[i];
        const struct hrr_definition *type = hrr_model_definition(scope->model, sibling->type);

        if (type && type->kind == HRR_DEFINITION_ENUM &&
            (!subject->annotation->tag || hrr_text_is(subject->annotation->tag, sibling->name)))
            return sibling;
    }
    return NULL;
}

const struct hrr_type *hrr_type_innermost(const struct hrr_type *type)
{
    while (type->shape == HRR_SHAPE_POINTER || type->shape == HRR_SHAPE_ARRAY)
        type = type->element;
    return type;
}

enum hrr_gap hrr_type_gap(const struct hrr_type *type)
{
    type = hrr_type_innermost(type);
    return type->shape == HRR_SHAPE_OPAQUE ? (enum hrr_gap)type->kind : HRR_GAP_NONE;
}

bool hrr_type_is_integer(const struct hrr_type *type)
{
    return type->shape == HRR_SHAPE_SIGNED || type->shape == HRR_SHAPE_UNSIGNED;
}
