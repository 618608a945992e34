#include "codegen/join/meaning.h"

#include "codegen/base/text.h"
#include "codegen/join/fields.h"
#include "codegen/join/record.h"

/* Far more than HIP needs. It stops a struct that points to its own kind. */
#define DEEPEST 24

static struct hrr_type *make(enum hrr_shape shape, uint32_t size, const struct hrr_type *element)
{
    struct hrr_type *type = HRR_NEW(struct hrr_type);

    *type = (struct hrr_type){.shape = shape, .size = size, .element = element};
    return type;
}

static struct hrr_type *make_pointer(enum hrr_shape shape, const struct hrr_type *element)
{
    return make(shape, sizeof(void *), element);
}

static const struct hrr_type *make_array(const struct hrr_type *element, uint32_t length)
{
    struct hrr_type *type = make(HRR_SHAPE_ARRAY, element->size * length, element);

    type->length = length;
    return type;
}

static const struct hrr_type *make_handle(const struct hrr_scope *scope, const char *kind)
{
    struct hrr_type *type = make_pointer(HRR_SHAPE_HANDLE, NULL);

    type->name = kind;
    type->kind = (uint32_t)hrr_list_place(scope->api->vocabulary.handles, kind) - 1;
    return type;
}

/* The innermost pointer, for an annotation that gives it a meaning. */
static const struct hrr_type *make_explained(const struct hrr_scope *scope,
                                             const struct hrr_annotation *annotation)
{
    if (annotation->handle)
        return make_handle(scope, annotation->handle);
    return make_pointer(annotation->address ? HRR_SHAPE_ADDRESS : HRR_SHAPE_OPAQUE, NULL);
}

/* A refused pointer reaches no output, so its `kind` is free to hold the gap. */
static const struct hrr_type *unexplained(const struct hrr_subject *subject, enum hrr_gap gap,
                                          const char *advice)
{
    struct hrr_type *type = make_pointer(HRR_SHAPE_OPAQUE, NULL);

    if (subject->lenient)
        return type;
    hrr_refuse(&subject->origin,
               "%s (%s) would reach the runtime untranslated at replay; annotate it with %s",
               subject->label, hrr_ctype_spell(subject->type), advice);
    type->kind = gap;
    return type;
}

static const struct hrr_type *of_enum(struct hrr_scope *scope, const struct hrr_definition *source)
{
    struct hrr_type *type = hrr_index_get(&scope->known[0], source->name);
    struct hrr_enumerator *enumerators;

    if (type)
        return type;
    enumerators = hrr_pool_array(source->members.count, sizeof(*enumerators));
    for (size_t i = 0; i < source->members.count; i++) {
        const struct hrr_member *member = source->members.items[i];

        /* Loads sign-extend an enum, so 0x80000000 must be written as they will see it. */
        enumerators[i].name = member->name;
        enumerators[i].value = source->size == 4 ? (int32_t)member->value : member->value;
    }
    type = make(HRR_SHAPE_ENUM, source->size, NULL);
    type->name = source->name;
    type->length = (uint32_t)source->members.count;
    type->enumerators = enumerators;
    hrr_index_put(&scope->known[0], source->name, type);
    return type;
}

/* Stands for a record or variant while its fields are being read. */
static const struct hrr_type unfinished = {.shape = HRR_SHAPE_OPAQUE, .size = sizeof(void *)};

static const struct hrr_type *of_record(struct hrr_scope *scope,
                                        const struct hrr_definition *record,
                                        const struct hrr_subject *holder)
{
    struct hrr_index *known = &scope->known[holder->lenient];
    struct hrr_type *type = hrr_index_get(known, record->name);

    if (type == &unfinished)
        hrr_refuse(&holder->origin, "%s contains itself; annotate it with opaque or omit",
                   holder->label);
    if (type)
        return type;
    hrr_index_put(known, record->name, &unfinished);
    type = hrr_meaning_of_fields(scope, hrr_record_subjects(scope, record, holder),
                                 hrr_record_is_tagged(scope, record, holder));
    type->name = record->name;
    type->size = record->size;
    hrr_index_put(known, record->name, type);
    return type;
}

static const struct hrr_type *of_variant(struct hrr_scope *scope,
                                         const struct hrr_type_entry *variant, bool lenient)
{
    struct hrr_index *known = &scope->known[lenient];
    struct hrr_type *type = hrr_index_get(known, variant->name);

    if (type == &unfinished)
        hrr_refuse(&variant->origin, "the variant contains itself");
    if (type)
        return type;
    hrr_index_put(known, variant->name, &unfinished);
    type = hrr_meaning_of_fields(scope, hrr_variant_subjects(scope, variant, lenient), true);
    type->name = variant->name;
    for (uint32_t i = 0; i < type->length; i++) {
        if (type->fields[i].type->size > type->size)
            type->size = type->fields[i].type->size;
    }
    hrr_index_put(known, variant->name, type);
    return type;
}

static const struct hrr_type *of_type(struct hrr_scope *scope, const struct hrr_subject *subject,
                                      const struct hrr_ctype *type, bool outermost);

static const struct hrr_type *of_builtin(const struct hrr_subject *subject,
                                         const struct hrr_builtin *builtin)
{
    if (subject->annotation->bytes && builtin->size <= 1)
        return make(HRR_SHAPE_BYTE, 1, NULL);
    return make(builtin->shape, builtin->size, NULL);
}

static const struct hrr_type *of_name(struct hrr_scope *scope, const struct hrr_subject *subject,
                                      const char *name, bool outermost)
{
    const struct hrr_definition *definition = hrr_index_get(&scope->model->types, name);
    const struct hrr_type_entry *variant = hrr_index_get(&scope->api->manifest->variants, name);
    const struct hrr_annotation *whole = hrr_index_get(&scope->annotations, name);
    const char *handle = hrr_index_get(&scope->handle_types, name);

    if (hrr_builtin_find(name))
        return of_builtin(subject, hrr_builtin_find(name));
    if (variant)
        return of_variant(scope, variant, subject->lenient);
    if (!definition || definition->kind == HRR_DEFINITION_INCOMPLETE) {
        hrr_refuse_missing(&subject->origin, "type", name, &scope->model->types);
        return make(HRR_SHAPE_SIGNED, 4, NULL);
    }
    if (definition->kind == HRR_DEFINITION_ENUM)
        return of_enum(scope, definition);
    if (definition->kind != HRR_DEFINITION_TYPEDEF)
        return of_record(scope, definition, subject);
    if (handle && !hrr_annotation_has_meaning(subject->annotation))
        return make_handle(scope, handle);
    if (whole && !hrr_annotation_has_meaning(subject->annotation))
        return make_explained(scope, whole);
    return of_type(scope, subject, definition->type, outermost);
}

static bool has_direction(const struct hrr_annotation *annotation)
{
    return annotation->count || (annotation->flags & (HRR_FIELD_IN | HRR_FIELD_OUT));
}

static const struct hrr_type *of_pointer(struct hrr_scope *scope, const struct hrr_subject *subject,
                                         const struct hrr_ctype *element, bool outermost)
{
    const struct hrr_annotation *annotation = subject->annotation;
    const struct hrr_ctype *target = hrr_model_expand(scope->model, element);
    const struct hrr_definition *definition = hrr_model_definition(scope->model, target);
    const char *handle =
        definition ? hrr_index_get(&scope->handle_targets, definition->name) : NULL;
    bool is_const = element->is_const || target->is_const;
    bool directed = outermost && has_direction(annotation);

    if (target->kind != HRR_CTYPE_POINTER && hrr_annotation_has_meaning(annotation))
        return make_explained(scope, annotation);
    if (handle)
        return make_handle(scope, handle);
    if (hrr_text_is(target->name, "function"))
        return make_pointer(HRR_SHAPE_CALLBACK, NULL);
    if (hrr_text_is(target->name, "char") && is_const && !directed)
        return make_pointer(HRR_SHAPE_STRING, NULL);
    if (hrr_text_is(target->name, "void") && !(annotation->bytes && annotation->count))
        return unexplained(subject, HRR_GAP_TARGET,
                           "address, opaque, handle=, codec=, as=, or bytes and count=");
    if (definition && definition->kind == HRR_DEFINITION_INCOMPLETE)
        return unexplained(subject, HRR_GAP_HANDLE, "opaque, or list its type under 'handles'");
    if (hrr_text_is(target->name, "char") && directed && !annotation->count)
        return unexplained(subject, HRR_GAP_SIZE, "count=");
    if (!outermost)
        return unexplained(subject, HRR_GAP_TARGET, "address, opaque or codec=");
    if (!subject->is_parameter && !directed)
        return unexplained(subject, HRR_GAP_EXTENT, "count=, address, opaque, codec= or omit");
    if (!directed && !(is_const && hrr_definition_has_fields(definition)))
        return unexplained(subject, HRR_GAP_EXTENT, "in, out, inout or count=");
    return make_pointer(HRR_SHAPE_POINTER, of_type(scope, subject, element, false));
}

static const struct hrr_type *of_type(struct hrr_scope *scope, const struct hrr_subject *subject,
                                      const struct hrr_ctype *type, bool outermost)
{
    const struct hrr_type *meaning;

    if (scope->depth == DEEPEST) {
        hrr_refuse(&subject->origin, "%s contains itself; annotate it with codec= or omit",
                   subject->label);
        return make_pointer(HRR_SHAPE_OPAQUE, NULL);
    }
    scope->depth++;
    if (type->kind == HRR_CTYPE_POINTER)
        meaning = of_pointer(scope, subject, type->element, outermost);
    else if (type->kind == HRR_CTYPE_ARRAY)
        meaning = make_array(of_type(scope, subject, type->element, false), type->length);
    else
        meaning = of_name(scope, subject, type->name, outermost);
    scope->depth--;
    return meaning;
}

static const struct hrr_type *of_codec(struct hrr_scope *scope, const struct hrr_subject *subject,
                                       const struct hrr_ctype *type)
{
    const struct hrr_list *codecs = &scope->api->vocabulary.words[HRR_WORD_CODEC];
    struct hrr_type *codec = make(HRR_SHAPE_CODEC, hrr_model_size(scope->model, type), NULL);
    struct hrr_subject lenient = *subject;
    const struct hrr_definition *target;

    codec->name = subject->annotation->codec;
    codec->kind = (uint32_t)hrr_list_place(*codecs, codec->name) - 1;
    for (int i = 0; i < DEEPEST && hrr_model_expand(scope->model, type)->element; i++)
        type = hrr_model_expand(scope->model, type)->element;
    target = hrr_model_definition(scope->model, type);
    lenient.lenient = true;
    if (hrr_definition_has_fields(target) && !hrr_index_get(&scope->handle_targets, target->name))
        codec->element = of_record(scope, target, &lenient);
    return codec;
}

/* Of what is never recorded, only the size matters. */
static const struct hrr_type *of_omitted(struct hrr_scope *scope, const struct hrr_subject *subject,
                                         const struct hrr_ctype *type)
{
    const struct hrr_ctype *expanded = hrr_model_expand(scope->model, type);
    const struct hrr_type *byte = make(HRR_SHAPE_BYTE, 1, NULL);
    uint32_t size;

    if (!subject->is_parameter)
        return make_array(byte, hrr_model_size(scope->model, type));
    if (expanded->kind != HRR_CTYPE_POINTER)
        return of_type(scope, subject, type, true);
    if (!has_direction(subject->annotation))
        return make_pointer(HRR_SHAPE_OPAQUE, NULL);
    size = hrr_model_size(scope->model, expanded->element);
    if (size == 0 && !subject->annotation->count)
        return unexplained(subject, HRR_GAP_SIZE, "as= or count=, so that its size is known");
    return make_pointer(HRR_SHAPE_POINTER, size > 1 ? make_array(byte, size) : byte);
}

const struct hrr_type *hrr_meaning_of(struct hrr_scope *scope, const struct hrr_subject *subject)
{
    const struct hrr_annotation *annotation = subject->annotation;
    const struct hrr_ctype *type = annotation->as ? annotation->as : subject->type;
    const struct hrr_type *meaning;

    if (annotation->codec)
        meaning = of_codec(scope, subject, type);
    else if (annotation->flags & HRR_FIELD_OMIT)
        meaning = of_omitted(scope, subject, type);
    else
        meaning = of_type(scope, subject, type, true);
    if (type != subject->type && meaning->size != hrr_model_size(scope->model, subject->type))
        hrr_refuse(&subject->origin, "%s is %s, which has not the size of %s", subject->label,
                   hrr_ctype_spell(subject->type), hrr_ctype_spell(type));
    return meaning;
}

struct hrr_type *hrr_meaning_of_fields(struct hrr_scope *scope, struct hrr_list subjects,
                                       bool is_union)
{
    for (size_t i = 0; i < subjects.count; i++) {
        struct hrr_subject *subject = subjects.items[i];

        subject->meaning = hrr_meaning_of(scope, subject);
        if (subject->path && !subject->lenient && !subject->annotation->text)
            hrr_list_add(&scope->unannotated, subject);
    }
    return hrr_fields_link(scope, subjects, is_union);
}
