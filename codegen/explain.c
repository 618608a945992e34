#include "codegen/explain.h"

#include "codegen/base/text.h"
#include "codegen/emit/spelling.h"

static const char *place(const struct hrr_origin *origin)
{
    return hrr_pool_printf("%s:%u", origin->file, origin->line);
}

static void explain_signatures(const struct hrr_api *api, const struct hrr_api_function *function)
{
    hrr_say("Signatures:");
    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_header_model *model = api->models.items[i];
        const struct hrr_api_form *form = &function->forms[i];

        if (form->declared)
            hrr_say("  %s  %s  (%s)", model->release, hrr_function_spell(form->definition),
                    place(&form->definition->origin));
        else
            hrr_say("  %s  not declared", model->release);
    }
}

static void explain_key(const char *key, const char *value)
{
    if (value)
        hrr_say("  %s: %s", key, value);
}

static void explain_class(const struct hrr_api_function *function)
{
    const struct hrr_function_entry *entry = function->entry;

    hrr_say("Class: %s  (%s)", hrr_class_names[function->replay_class],
            function->base->own ? place(&entry->origin) : "a default, from its types");
    if (function->own && function->own->base)
        hrr_say("  %s of %s  (%s)", function->own->per_thread ? "per-thread form" : "alias",
                function->base->name, place(&function->own->origin));
    explain_key("reason", function->reason);
    explain_key("effect", entry->effect ? entry->effect->text : NULL);
    for (size_t i = 0; i < entry->traits.count; i++)
        explain_key("trait", ((const struct hrr_node *)entry->traits.items[i])->text);
    explain_key("capture", entry->capture);
    explain_key("replay", entry->pending ? "pending" : entry->replay);
    explain_key("mangled", function->own ? function->own->mangled : NULL);
    explain_key("trust_slot", entry->trust_slot);
}

static void explain_bindings(const struct hrr_api *api, const struct hrr_api_function *function)
{
    struct hrr_list bindings = hrr_index_items(&api->manifest->bindings);

    for (size_t i = 0; i < bindings.count; i++) {
        const struct hrr_binding_entry *binding = bindings.items[i];

        for (size_t j = 0; j < binding->functions.count; j++) {
            const struct hrr_node *name = binding->functions.items[j];

            if (hrr_text_is(name->text, function->name) ||
                hrr_text_is(name->text, function->base->name))
                hrr_say("  %s on %s  (%s)", binding->role, binding->architecture,
                        place(&name->origin));
        }
    }
}

static void explain_field(const struct hrr_field *field, const struct hrr_annotation *annotation)
{
    hrr_say("  %s: %s  (%s)", field->name, hrr_spell_meaning(field),
            annotation ? hrr_pool_printf("'%s' at %s", annotation->text, place(&annotation->origin))
                       : "from its type");
}

/* Adds the names of the typedefs, structs and variants that a C type reaches. */
static void reach(const struct hrr_header_model *model, const struct hrr_ctype *type,
                  struct hrr_index *reached)
{
    const char *name = hrr_ctype_base(type);
    const struct hrr_definition *definition = hrr_index_get(&model->types, name);

    if (hrr_index_has(reached, name))
        return;
    hrr_index_put(reached, name, NULL);
    if (!definition)
        return;
    if (definition->type)
        reach(model, definition->type, reached);
    for (size_t i = 0; hrr_definition_has_fields(definition) && i < definition->members.count; i++)
        reach(model, ((const struct hrr_member *)definition->members.items[i])->type, reached);
}

static struct hrr_index reached_by(const struct hrr_api *api,
                                   const struct hrr_api_function *function)
{
    struct hrr_index all = {0};

    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_definition *definition = function->forms[i].definition;
        struct hrr_index reached = {0};
        struct hrr_list names;

        for (size_t j = 0; definition && j < definition->members.count; j++) {
            const struct hrr_member *member = definition->members.items[j];
            const struct hrr_api_parameter *parameter = function->parameters.items[j];
            const struct hrr_ctype *as = parameter->annotation ? parameter->annotation->as : NULL;

            reach(api->models.items[i], as ? as : member->type, &reached);
        }
        names = hrr_index_names(&reached);
        for (size_t j = 0; j < names.count; j++)
            hrr_index_put(&all, names.items[j], NULL);
    }
    return all;
}

static void list_type_entries(const struct hrr_index *entries, const struct hrr_index *reached,
                              struct hrr_list *lines)
{
    struct hrr_list types = hrr_index_items(entries);

    for (size_t i = 0; i < types.count; i++) {
        const struct hrr_type_entry *entry = types.items[i];
        struct hrr_list paths = hrr_index_names(&entry->fields);

        if (!hrr_index_has(reached, entry->name))
            continue;
        if (entry->whole)
            hrr_list_add(lines, hrr_pool_printf("%s: %s  (%s)", entry->name, entry->whole->text,
                                                place(&entry->origin)));
        for (size_t j = 0; j < paths.count; j++) {
            const char *path = paths.items[j];
            const struct hrr_annotation *field = hrr_index_get(&entry->fields, path);

            hrr_list_add(lines, hrr_pool_printf("%s.%s: %s  (%s)", entry->name, path, field->text,
                                                place(&field->origin)));
        }
    }
}

static void explain_types(const struct hrr_api *api, const struct hrr_api_function *function)
{
    struct hrr_list handles = hrr_index_items(&api->manifest->handles);
    struct hrr_index reached = reached_by(api, function);
    struct hrr_list lines = {0};

    for (size_t i = 0; i < handles.count; i++) {
        const struct hrr_handle_entry *handle = handles.items[i];

        for (size_t j = 0; j < handle->types.count; j++) {
            const struct hrr_node *type = handle->types.items[j];

            if (hrr_index_has(&reached, type->text))
                hrr_list_add(&lines, hrr_pool_printf("%s: handle %s  (%s)", type->text,
                                                     handle->name, place(&type->origin)));
        }
    }
    list_type_entries(&api->manifest->types, &reached, &lines);
    list_type_entries(&api->manifest->variants, &reached, &lines);
    if (lines.count)
        hrr_say("Types:");
    hrr_say_each(lines);
}

void hrr_explain(const struct hrr_api *api, const struct hrr_api_function *function)
{
    const struct hrr_api_form *form = &function->forms[function->newest];

    explain_signatures(api, function);
    explain_class(function);
    explain_bindings(api, function);
    hrr_say("Recorded as:");
    for (size_t i = 0; i < function->parameters.count; i++) {
        const struct hrr_api_parameter *parameter = function->parameters.items[i];

        explain_field(&form->arguments->fields[i], parameter->annotation);
    }
    explain_field(form->result, function->entry->returns);
    explain_types(api, function);
}
