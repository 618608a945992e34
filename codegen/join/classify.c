#include "codegen/join/classify.h"

#include "codegen/join/guess.h"
#include "codegen/join/meaning.h"

/* C spells a list of structs as it does one struct, and replay would rebuild only the first. */
static void refuse_possible_list(const struct hrr_scope *scope, const struct hrr_subject *subject,
                                 const struct hrr_field *field)
{
    const struct hrr_member *count;

    if (subject->lenient || field->type->shape != HRR_SHAPE_POINTER || subject->annotation->text)
        return;
    count = hrr_guess_count(scope, subject);
    if (!count)
        return;
    hrr_refuse(&subject->origin,
               "%s may point to several; annotate it with count=%s, or with in if it points to one",
               subject->label, count->name);
    hrr_draft_put(scope->api->draft, subject->path, hrr_pool_printf("count=%s", count->name));
}

static void describe_form(struct hrr_scope *scope, const struct hrr_api_function *function,
                          struct hrr_api_form *form, bool lenient)
{
    const char *path = hrr_pool_printf("%s/%s/params", hrr_class_names[function->replay_class],
                                       function->base->name);
    struct hrr_list subjects = {0};
    struct hrr_list results = {0};
    struct hrr_subject *subject;
    struct hrr_field *result = HRR_NEW(struct hrr_field);

    for (size_t i = 0; i < function->parameters.count; i++) {
        const struct hrr_api_parameter *parameter = function->parameters.items[i];
        const struct hrr_member *member = form->definition->members.items[i];

        subject =
            hrr_subject_create(parameter->name, hrr_pool_printf("parameter '%s'", parameter->name),
                               member->type, parameter->annotation, hrr_api_origin(function->base));
        subject->spellings = parameter->spellings;
        subject->is_parameter = true;
        subject->lenient = lenient;
        subject->path = hrr_pool_printf("%s/%s", path, parameter->name);
        subject->siblings = form->definition->members;
        subject->position = i;
        subject->lookalike = function->lookalike;
        hrr_list_add(&subjects, subject);
    }
    form->arguments = hrr_meaning_of_fields(scope, subjects, false);
    for (size_t i = 0; i < subjects.count; i++)
        refuse_possible_list(scope, subjects.items[i], &form->arguments->fields[i]);
    subject = hrr_subject_create("result", "the result", form->definition->type,
                                 function->entry->returns, hrr_api_origin(function->base));
    subject->lenient = lenient;
    hrr_list_add(&results, subject);
    *result = *hrr_meaning_of_fields(scope, results, false)->fields;
    result->flags |= HRR_FIELD_OUT;
    form->result = result;
    hrr_guess_annotations(scope);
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
    struct hrr_origin origin = hrr_api_origin(function->base);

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

void hrr_api_classify(const struct hrr_api *api, struct hrr_list scopes,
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
