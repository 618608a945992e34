#include "codegen/join/fields.h"

#include "codegen/base/text.h"
#include "codegen/join/roles.h"
#include "common/number.h"

#define DIRECTIONS (HRR_FIELD_IN | HRR_FIELD_OUT)

struct family {
    const struct hrr_scope *scope;
    struct hrr_list subjects;
    struct hrr_field *fields;
    bool is_union;
};

/* As `count_from` and `tag_from` number them. 0, with a refusal, if there is none. */
static uint8_t find_sibling(const struct family *family, const struct hrr_subject *subject,
                            const char *name)
{
    struct hrr_list names = {0};

    for (size_t i = 0; i < family->subjects.count && i < UINT8_MAX; i++) {
        const struct hrr_subject *sibling = family->subjects.items[i];

        if (sibling == subject)
            continue;
        if (hrr_text_is(sibling->name, name) || hrr_list_holds(sibling->spellings, name))
            return (uint8_t)(i + 1);
        hrr_list_add(&names, sibling->name);
    }
    hrr_refuse_unknown(&subject->origin, subject->is_parameter ? "parameter" : "field", name,
                       names);
    return 0;
}

static void link_count(const struct family *family, const struct hrr_subject *subject,
                       struct hrr_field *field)
{
    const char *count = subject->annotation->count;
    const struct hrr_type *counter;
    uint64_t constant;

    if (hrr_number_parse(count, 1, UINT32_MAX, &constant, NULL)) {
        field->count = (uint32_t)constant;
        return;
    }
    field->count_from = find_sibling(family, subject, count);
    if (!field->count_from)
        return;
    counter = family->fields[field->count_from - 1].type;
    if (!hrr_type_is_integer(counter->shape == HRR_SHAPE_POINTER ? counter->element : counter))
        hrr_refuse(&subject->origin, "the count '%s' is no whole number", count);
}

static void link_tag(const struct family *family, const struct hrr_subject *subject,
                     struct hrr_field *field)
{
    const char *tag = subject->annotation->tag;
    const struct hrr_type *type;

    field->tag_from = find_sibling(family, subject, tag);
    if (!field->tag_from)
        return;
    type = family->fields[field->tag_from - 1].type;
    if (type->shape != HRR_SHAPE_ENUM && !hrr_type_is_integer(type))
        hrr_refuse(&subject->origin, "the tag '%s' is no enum or whole number", tag);
}

/* An enumerator that this release lacks can never be the tag. */
static void list_when(const struct hrr_scope *scope, struct hrr_list names, struct hrr_field *field)
{
    int64_t *values = hrr_pool_array(names.count, sizeof(*values));

    for (size_t i = 0; i < names.count; i++) {
        const struct hrr_member *enumerator = hrr_index_get(&scope->enumerators, names.items[i]);

        if (enumerator)
            values[field->when_count++] = (int32_t)enumerator->value;
    }
    field->when = values;
}

/* Why the annotation does not suit what it is on, or NULL. */
static const char *misfit(const struct family *family, const struct hrr_subject *subject,
                          const struct hrr_field *field)
{
    const struct hrr_annotation *annotation = subject->annotation;
    enum hrr_shape shape = field->type->shape;
    enum hrr_shape inner = hrr_type_innermost(field->type)->shape;
    bool is_followed = shape == HRR_SHAPE_POINTER || shape == HRR_SHAPE_CODEC;
    bool is_pointer = inner == HRR_SHAPE_ADDRESS || inner == HRR_SHAPE_OPAQUE;

    if (inner == HRR_SHAPE_UNION && !annotation->tag && !subject->lenient)
        return "is a union, so it needs tag=";
    if (inner == HRR_SHAPE_VOID && (subject->is_parameter || shape != HRR_SHAPE_VOID))
        return "holds no value";
    if (shape == HRR_SHAPE_ARRAY && field->type->length == 0 && !subject->lenient &&
        !(annotation->flags & HRR_FIELD_OMIT))
        return "is an array of no fixed length; annotate the pointer to its struct with codec=";
    if (shape == HRR_SHAPE_OPAQUE && !annotation->opaque)
        return NULL; /* It was refused as unexplained, or may be so. */
    if ((annotation->flags & HRR_FIELD_OUT) && !subject->is_parameter)
        return "is no parameter, so it cannot be an output";
    if ((annotation->flags & HRR_FIELD_OUT) && !is_followed)
        return "points to nothing that could be an output";
    if (annotation->count && !is_followed)
        return "points to nothing that could be counted";
    if ((annotation->flags & HRR_FIELD_KEPT) && !is_followed)
        return "points to nothing that could be kept";
    if ((annotation->flags & HRR_FIELD_ORDINAL) && inner != HRR_SHAPE_SIGNED)
        return "is no signed number, so it cannot be an ordinal";
    if ((annotation->flags & HRR_FIELD_RELEASES) && inner != HRR_SHAPE_HANDLE)
        return "is no handle, so it cannot be released";
    if (hrr_annotation_has_meaning(annotation) && !is_pointer && inner != HRR_SHAPE_HANDLE &&
        !(annotation->flags & HRR_FIELD_OMIT))
        return "holds no pointer";
    if (annotation->bytes && inner != HRR_SHAPE_BYTE)
        return "holds no bytes";
    if ((annotation->flags & HRR_FIELD_WHEN) && !annotation->tag && !family->is_union)
        return "is no arm of a union, so when= needs tag=";
    if ((annotation->flags & HRR_FIELD_ELSE) && !family->is_union)
        return "is no arm of a union, so it cannot be the default one";
    if (annotation->tag && inner != HRR_SHAPE_UNION && !(annotation->flags & HRR_FIELD_WHEN))
        return "is no union with arms, so tag= needs when=";
    return NULL;
}

static void describe(const struct hrr_scope *scope, const struct hrr_subject *subject,
                     struct hrr_field *field)
{
    const struct hrr_annotation *annotation = subject->annotation;
    const struct hrr_list *roles = &scope->api->vocabulary.words[HRR_WORD_ROLE];

    field->name = subject->name;
    field->type = subject->meaning;
    field->offset = subject->offset;
    field->flags = annotation->flags;
    field->role = (uint8_t)hrr_list_place(*roles, annotation->role);
    if (!subject->is_parameter)
        field->flags &= (uint16_t)~DIRECTIONS;
    else if (field->type->shape == HRR_SHAPE_OPAQUE)
        field->flags = (uint16_t)((field->flags & ~DIRECTIONS) | HRR_FIELD_IN);
    else if (!(field->flags & DIRECTIONS))
        field->flags |= HRR_FIELD_IN;
    list_when(scope, annotation->when, field);
}

struct hrr_type *hrr_fields_link(const struct hrr_scope *scope, struct hrr_list subjects,
                                 bool is_union)
{
    struct hrr_type *type = HRR_NEW(struct hrr_type);
    struct hrr_field *fields = hrr_pool_array(subjects.count, sizeof(*fields));
    struct family family = {scope, subjects, fields, is_union};
    struct hrr_index names = {0};

    for (size_t i = 0; i < subjects.count; i++)
        describe(scope, subjects.items[i], &fields[i]);
    for (size_t i = 0; i < subjects.count; i++) {
        const struct hrr_subject *subject = subjects.items[i];
        const char *fault = misfit(&family, subject, &fields[i]);

        if (fault)
            hrr_refuse(&subject->origin, "%s %s", subject->label, fault);
        else if (!hrr_type_gap(fields[i].type))
            hrr_roles_check_type(scope, subject, &fields[i]);
        if (hrr_index_get(&names, subject->name))
            hrr_refuse(&subject->origin, "%s has the name of a sibling", subject->label);
        hrr_index_put(&names, subject->name, subject);
        if (subject->annotation->count && fields[i].type->shape != HRR_SHAPE_OPAQUE)
            link_count(&family, subject, &fields[i]);
        if (subject->annotation->tag)
            link_tag(&family, subject, &fields[i]);
    }
    type->shape = is_union ? HRR_SHAPE_UNION : HRR_SHAPE_STRUCT;
    type->length = (uint32_t)subjects.count;
    type->fields = fields;
    return type;
}
