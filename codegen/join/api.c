#include "codegen/join/api.h"

#include "codegen/base/text.h"
#include "codegen/join/meaning.h"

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
                                                     const struct hrr_model *model)
{
    if (!declaration || hrr_model_series(model) < declaration->since ||
        (declaration->until && hrr_model_series(model) > declaration->until))
        return NULL;
    if (declaration->like)
        return hrr_index_get(&model->functions, declaration->like);
    return declaration->signature;
}

static const struct hrr_definition *definition_in(const struct hrr_model *model, const char *name,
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

static struct hrr_origin origin_of(const struct hrr_api_function *function)
{
    if (function->own)
        return function->own->origin;
    return function->forms[function->newest].definition->origin;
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

static void describe_form(struct hrr_scope *scope, const struct hrr_api_function *function,
                          struct hrr_api_form *form, bool lenient)
{
    struct hrr_list subjects = {0};
    struct hrr_list results = {0};
    struct hrr_subject *subject;
    struct hrr_field *result = HRR_NEW(struct hrr_field);

    for (size_t i = 0; i < function->parameters.count; i++) {
        const struct hrr_api_parameter *parameter = function->parameters.items[i];
        const struct hrr_member *member = form->definition->members.items[i];

        subject =
            hrr_subject_create(parameter->name, hrr_pool_printf("parameter '%s'", parameter->name),
                               member->type, parameter->annotation, origin_of(function->base));
        subject->spellings = parameter->spellings;
        subject->is_parameter = true;
        subject->lenient = lenient;
        hrr_list_add(&subjects, subject);
    }
    form->arguments = hrr_meaning_of_fields(scope, subjects, false);
    subject = hrr_subject_create("result", "the result", form->definition->type,
                                 function->entry->returns, origin_of(function->base));
    subject->lenient = lenient;
    hrr_list_add(&results, subject);
    *result = *hrr_meaning_of_fields(scope, results, false)->fields;
    result->flags |= HRR_FIELD_OUT;
    form->result = result;
}

static void describe_forms(struct hrr_list scopes, struct hrr_api_function *function, bool lenient)
{
    for (size_t i = 0; i < scopes.count; i++) {
        if (function->forms[i].definition)
            describe_form(scopes.items[i], function, &function->forms[i], lenient);
    }
}

/*
 * A callback or untranslatable handle that every call with such a field hands over. Those in the
 * arms of a union are not certain, so replay judges them call by call.
 */
static const struct hrr_type *find_obstacle(const struct hrr_api *api,
                                            const struct hrr_field *field)
{
    const struct hrr_type *type = hrr_type_innermost(field->type);
    const struct hrr_handle_entry *handle;

    if (field->flags & (HRR_FIELD_OMIT | HRR_FIELD_WHEN))
        return NULL;
    if (type->shape == HRR_SHAPE_HANDLE) {
        handle = hrr_index_get(&api->manifest->handles, type->name);
        return handle && handle->untranslatable ? type : NULL;
    }
    for (uint32_t i = 0; type->shape == HRR_SHAPE_STRUCT && i < type->length; i++) {
        const struct hrr_type *obstacle = find_obstacle(api, &type->fields[i]);

        if (obstacle)
            return obstacle;
    }
    return type->shape == HRR_SHAPE_CALLBACK ? type : NULL;
}

static const char *untranslatable_reason(const struct hrr_api *api,
                                         const struct hrr_api_function *function)
{
    const struct hrr_type *arguments = function->forms[function->newest].arguments;

    for (uint32_t i = 0; i < arguments->length; i++) {
        const struct hrr_type *obstacle = find_obstacle(api, &arguments->fields[i]);
        const struct hrr_handle_entry *handle;

        if (!obstacle || obstacle->shape != HRR_SHAPE_HANDLE)
            continue;
        handle = hrr_index_get(&api->manifest->handles, obstacle->name);
        return hrr_pool_printf("it is not in the manifest, and '%s' cannot be translated: %s",
                               arguments->fields[i].name, handle->untranslatable);
    }
    return NULL;
}

static void refuse_obstacles(const struct hrr_api *api, const struct hrr_api_function *function)
{
    const struct hrr_type *arguments = function->forms[function->newest].arguments;
    struct hrr_origin origin = origin_of(function->base);

    for (uint32_t i = 0; i < arguments->length; i++) {
        const struct hrr_field *field = &arguments->fields[i];
        const struct hrr_type *obstacle = find_obstacle(api, field);

        if (obstacle && (field->flags & HRR_FIELD_IN))
            hrr_refuse(&origin,
                       "parameter '%s' holds %s, which would reach the runtime untranslated at "
                       "replay; give the function another class than real",
                       field->name,
                       obstacle->name ? hrr_pool_printf("a handle of kind %s", obstacle->name)
                                      : "a function of the program's");
    }
}

static void classify(const struct hrr_api *api, struct hrr_list scopes,
                     struct hrr_api_function *function)
{
    function->replay_class = function->entry->replay_class;
    function->reason = function->entry->reason;
    if (!function->base->own) {
        describe_forms(scopes, function, true);
        function->reason = untranslatable_reason(api, function);
        function->replay_class = function->reason ? HRR_CLASS_UNCLASSIFIED : HRR_CLASS_REAL;
    }
    describe_forms(scopes, function,
                   function->replay_class != HRR_CLASS_REAL &&
                       function->replay_class != HRR_CLASS_MANUAL);
    if (function->replay_class == HRR_CLASS_REAL)
        refuse_obstacles(api, function);
}

static bool has_one_arity(const struct hrr_api *api, const struct hrr_api_function *function)
{
    struct hrr_origin origin = origin_of(function);

    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_definition *definition = function->forms[i].definition;
        const struct hrr_model *model = api->models.items[i];

        if (definition && definition->members.count != function->parameters.count) {
            hrr_refuse(&origin, "it has %zu parameters in HIP %s, where %s has %zu at its newest",
                       definition->members.count, model->release, function->base->name,
                       function->parameters.count);
            return false;
        }
    }
    return true;
}

void hrr_api_count_classes(const struct hrr_api *api, size_t counts[HRR_CLASS_LIMIT])
{
    memset(counts, 0, HRR_CLASS_LIMIT * sizeof(*counts));
    for (size_t i = 0; i < api->functions.count; i++)
        counts[((const struct hrr_api_function *)api->functions.items[i])->replay_class]++;
}

size_t hrr_api_nearest_form(const struct hrr_api *api, const struct hrr_api_function *function,
                            size_t release)
{
    while (release < api->models.count && !function->forms[release].definition)
        release++;
    return release < api->models.count ? release : function->newest;
}

const struct hrr_api *hrr_api_join(const struct hrr_manifest *manifest, struct hrr_list models)
{
    struct hrr_api *api = HRR_NEW(struct hrr_api);
    struct hrr_list scopes = {0};

    api->manifest = manifest;
    api->models = models;
    api->vocabulary = vocabulary_of(manifest);
    for (size_t i = 0; i < models.count; i++) {
        const struct hrr_model *model = models.items[i];

        hrr_list_add(&scopes, hrr_scope_create(api, model));
        add_functions(api, &model->functions);
    }
    add_functions(api, &manifest->functions);
    api->functions = hrr_index_items(&api->functions_by_name);
    for (size_t i = 0; i < api->functions.count; i++) {
        struct hrr_api_function *function = api->functions.items[i];

        if (function->entry->base)
            link_alias(api, function);
        else
            name_parameters(api, function);
    }
    for (size_t i = 0; i < api->functions.count; i++) {
        struct hrr_api_function *function = api->functions.items[i];

        function->parameters = function->base->parameters;
        /* An alias that still has its own entry has no base, and was refused. */
        if (!function->entry->base && has_one_arity(api, function)) {
            classify(api, scopes, function);
            hrr_api_check_layout(api, function);
        }
    }
    hrr_api_check_names(api);
    return api;
}
