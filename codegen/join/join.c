#include "codegen/join/join.h"

#include "codegen/base/text.h"
#include "codegen/join/checks.h"
#include "codegen/join/classify.h"
#include "codegen/join/lookalike.h"
#include "codegen/join/roles.h"

#include <string.h>

static struct hrr_vocabulary vocabulary_of(const struct hrr_manifest *manifest)
{
    struct hrr_vocabulary vocabulary = {.handles = hrr_index_names(&manifest->handles)};
    struct hrr_list entries = hrr_index_items(&manifest->functions);
    struct hrr_index capture = {0};
    struct hrr_index replay = {0};

    for (size_t i = 0; i < HRR_WORD_KINDS; i++)
        vocabulary.words[i] = hrr_index_names(&manifest->words[i]);
    for (size_t i = 0; i < entries.count; i++) {
        const struct hrr_function_entry *entry = entries.items[i];

        if (entry->capture)
            hrr_index_put(&capture, entry->capture, entry);
        if (entry->replay)
            hrr_index_put(&replay, entry->replay, entry);
    }
    vocabulary.capture_hooks = hrr_index_names(&capture);
    vocabulary.replay_hooks = hrr_index_names(&replay);
    return vocabulary;
}

static const struct hrr_definition *declared_by_hand(const struct hrr_declaration *declaration,
                                                     const struct hrr_header_model *model)
{
    if (!declaration || hrr_model_series(model) < declaration->since ||
        (declaration->until && hrr_model_series(model) > declaration->until))
        return NULL;
    if (declaration->like)
        return hrr_index_get(&model->functions, declaration->like);
    return declaration->signature;
}

static const struct hrr_definition *definition_in(const struct hrr_header_model *model,
                                                  const char *name,
                                                  const struct hrr_function_entry *entry)
{
    const struct hrr_definition *public = hrr_index_get(&model->functions, name);
    const struct hrr_definition *slot = hrr_index_get(&model->slots, name);

    if (slot && entry && entry->trust_slot)
        return slot;
    if (slot && public)
        hrr_refuse(&slot->origin,
                   "the dispatch slot is '%s', but the public declaration is '%s'; if the slot is "
                   "right, give the function a 'trust_slot' in the manifest",
                   hrr_function_spell(slot), hrr_function_spell(public));
    return public || !entry ? public : declared_by_hand(entry->declaration, model);
}

static void add_function(struct hrr_api *api, const char *name)
{
    static const struct hrr_function_entry no_entry;
    struct hrr_api_function *function;
    bool exists = false;

    if (hrr_index_get(&api->functions_by_name, name))
        return;
    function = HRR_NEW(struct hrr_api_function);
    function->name = name;
    function->own = hrr_index_get(&api->manifest->functions, name);
    function->entry = function->own ? function->own : &no_entry;
    function->base = function;
    function->forms = hrr_pool_array(api->models.count, sizeof(*function->forms));
    for (size_t i = 0; i < api->models.count; i++) {
        struct hrr_api_form *form = &function->forms[i];

        form->definition = definition_in(api->models.items[i], name, function->own);
        form->declared = form->definition != NULL;
        if (form->declared)
            function->newest = i;
        exists |= form->declared;
    }
    if (exists)
        hrr_index_put(&api->functions_by_name, name, function);
}

static void add_functions(struct hrr_api *api, const struct hrr_index *source)
{
    struct hrr_list names = hrr_index_names(source);

    for (size_t i = 0; i < names.count; i++)
        add_function(api, names.items[i]);
}

static void link_alias(struct hrr_api *api, struct hrr_api_function *alias)
{
    const struct hrr_api_function *base = hrr_index_get(&api->functions_by_name, alias->own->base);

    if (!base || (base->own && base->own->base)) {
        if (base)
            hrr_refuse(&alias->own->origin, "%s is an alias itself", base->name);
        else
            hrr_refuse_missing(&alias->own->origin, "function", alias->own->base,
                               &api->functions_by_name);
        return;
    }
    alias->base = base;
    alias->entry = base->entry;
    for (size_t i = 0; i < api->models.count; i++) {
        if (!alias->forms[i].definition)
            alias->forms[i].definition = base->forms[i].definition;
    }
}

/*
 * A parameter keeps one name for good, since archives hold it: the one that the manifest uses, or
 * else the oldest.
 */
static struct hrr_api_parameter *
name_parameter(const struct hrr_api *api, const struct hrr_api_function *function, size_t position)
{
    struct hrr_api_parameter *parameter = HRR_NEW(struct hrr_api_parameter);

    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_definition *definition = function->forms[i].definition;
        const struct hrr_annotation *annotation;
        const struct hrr_member *member;

        if (!definition || position >= definition->members.count)
            continue;
        member = definition->members.items[position];
        annotation = hrr_index_get(&function->entry->parameters, member->name);
        if (annotation && parameter->annotation && annotation != parameter->annotation)
            hrr_refuse(&annotation->origin, "this is another name of '%s', which is annotated too",
                       parameter->name);
        if (annotation || !parameter->name)
            parameter->name = member->name;
        if (annotation)
            parameter->annotation = annotation;
        hrr_list_add(&parameter->spellings, member->name);
    }
    if (parameter->annotation && parameter->annotation->name)
        parameter->name = parameter->annotation->name;
    return parameter;
}

static void name_parameters(const struct hrr_api *api, struct hrr_api_function *function)
{
    size_t count = function->forms[function->newest].definition->members.count;

    for (size_t i = 0; i < count; i++)
        hrr_list_add(&function->parameters, name_parameter(api, function, i));
}

static bool has_one_arity(const struct hrr_api *api, const struct hrr_api_function *function)
{
    struct hrr_origin origin = hrr_api_origin(function);

    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_definition *definition = function->forms[i].definition;
        const struct hrr_header_model *model = api->models.items[i];

        if (definition && definition->members.count != function->parameters.count) {
            hrr_refuse(&origin, "it has %zu parameters in HIP %s, where %s has %zu at its newest",
                       definition->members.count, model->release, function->base->name,
                       function->parameters.count);
            return false;
        }
    }
    return true;
}

/* A new function whose name is another's with a suffix that aliases have is likely an alias too. */
static void suspect_alias(const struct hrr_api *api, struct hrr_api_function *function)
{
    struct hrr_list entries = hrr_index_items(&api->manifest->functions);
    struct hrr_origin origin = hrr_api_origin(function);

    for (size_t i = 0; !function->own && i < entries.count; i++) {
        const struct hrr_function_entry *other = entries.items[i];
        const char *section = other->per_thread ? "per_thread" : "aliases";
        const char *suffix = other->base && hrr_text_starts(other->name, other->base)
                                 ? other->name + strlen(other->base)
                                 : NULL;
        struct hrr_function_entry *guess;
        const char *base;

        if (!suffix || !*suffix || !hrr_text_ends(function->name, suffix))
            continue;
        base = hrr_pool_slice(function->name, strlen(function->name) - strlen(suffix));
        if (!hrr_index_has(&api->functions_by_name, base))
            continue;
        hrr_refuse(&origin,
                   "it is new, and looks like a form of %s; list it under '%s', or give it "
                   "an entry of its own",
                   base, section);
        hrr_draft_put(api->draft, hrr_pool_printf("%s/%s", section, function->name), base);
        guess = HRR_NEW(struct hrr_function_entry);
        *guess = (struct hrr_function_entry){function->name, origin, .base = base};
        function->own = function->entry = guess;
    }
}

static void name_functions(struct hrr_api *api, const struct hrr_index *accepted)
{
    bool has_baseline = hrr_index_names(accepted).count > 0;

    for (size_t i = 0; i < api->functions.count; i++) {
        struct hrr_api_function *function = api->functions.items[i];

        function->is_new = has_baseline && !hrr_index_has(accepted, function->name);
        if (function->is_new)
            suspect_alias(api, function);
        if (function->entry->base)
            link_alias(api, function);
        else
            name_parameters(api, function);
    }
}

const struct hrr_api *hrr_api_join(const struct hrr_manifest *manifest, struct hrr_list models,
                                   const struct hrr_index *accepted, struct hrr_draft *draft)
{
    struct hrr_api *api = HRR_NEW(struct hrr_api);
    struct hrr_list scopes = {0};

    api->manifest = manifest;
    api->models = models;
    api->vocabulary = vocabulary_of(manifest);
    api->draft = draft;
    for (size_t i = 0; i < models.count; i++) {
        const struct hrr_header_model *model = models.items[i];

        hrr_list_add(&scopes, hrr_scope_create(api, model));
        add_functions(api, &model->functions);
    }
    add_functions(api, &manifest->functions);
    api->functions = hrr_index_items(&api->functions_by_name);
    name_functions(api, accepted);
    hrr_api_find_lookalikes(api);
    for (size_t i = 0; i < api->functions.count; i++) {
        struct hrr_api_function *function = api->functions.items[i];

        function->parameters = function->base->parameters;
        /* An alias that still has its own entry has no base, and was refused. */
        if (!function->entry->base && has_one_arity(api, function)) {
            hrr_api_classify(api, scopes, function);
            hrr_api_check_layout(api, function);
            if (function->base == function)
                hrr_roles_check_function(api, function);
        }
    }
    hrr_api_check_names(api);
    hrr_roles_check_words(api);
    return api;
}
