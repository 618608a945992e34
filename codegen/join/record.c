#include "codegen/join/record.h"

#include <string.h>

#define CONDITIONS (HRR_FIELD_WHEN | HRR_FIELD_ELSE)
#define DEEPEST_UNNAMED 8

struct collection {
    const struct hrr_scope *scope;
    struct hrr_origin origin; /* where a missing annotation belongs */
    bool lenient;
    const struct hrr_subject *holder;
    struct hrr_list subjects;
};

/* The entry of the struct with which a path such as "hipResourceDesc.res.array" begins, or NULL. */
static const struct hrr_type_entry *entry_of(const struct hrr_scope *scope, const char *path)
{
    return hrr_index_get(&scope->entries, hrr_pool_slice(path, strcspn(path, ".")));
}

static struct hrr_origin origin_of(const struct hrr_scope *scope,
                                   const struct hrr_definition *record)
{
    const struct hrr_type_entry *entry = entry_of(scope, record->name);

    return entry ? entry->origin : record->origin;
}

static const char *draft_path(const struct hrr_scope *scope, const char *path)
{
    const struct hrr_type_entry *entry = entry_of(scope, path);
    size_t length = strcspn(path, ".");

    return hrr_pool_printf("types/%s/%s", entry ? entry->name : hrr_pool_slice(path, length),
                           path + length + 1);
}

/*
 * Whether it is a union whose arm a tag from outside chooses. One with no annotation yet is taken
 * for such if an enum lies beside it, so that one run asks for all that it needs.
 */
bool hrr_record_is_tagged(const struct hrr_scope *scope, const struct hrr_definition *record,
                          const struct hrr_subject *holder)
{
    bool is_annotated = false;

    if (record->kind != HRR_DEFINITION_UNION)
        return false;
    for (size_t i = 0; i < record->members.count; i++) {
        const struct hrr_member *member = record->members.items[i];
        const struct hrr_annotation *annotation = hrr_index_get(
            &scope->annotations, hrr_pool_printf("%s.%s", record->name, member->name));

        if (annotation && (annotation->flags & CONDITIONS) && !annotation->tag)
            return true;
        is_annotated |= annotation != NULL;
    }
    return !is_annotated && record->members.count > 1 && !holder->lenient &&
           hrr_subject_find_tag(scope, holder);
}

/* Fields that overlap cannot all be recorded: one may hold a pointer where another has a number. */
static void check_overlap(const struct collection *collection, size_t first, bool has_tag)
{
    const struct hrr_subject *certain = NULL;
    const struct hrr_subject *fallback = NULL;

    for (size_t i = first; i < collection->subjects.count; i++) {
        struct hrr_subject *subject = collection->subjects.items[i];
        uint16_t flags = subject->annotation->flags;

        if ((flags & HRR_FIELD_ELSE) && fallback)
            hrr_refuse(&subject->origin, "%s is the default arm already", fallback->label);
        if (flags & HRR_FIELD_ELSE)
            fallback = subject;
        if ((flags & (CONDITIONS | HRR_FIELD_OMIT)) || collection->lenient)
            continue;
        subject->is_unexplained_arm = has_tag || (certain && certain->offset == subject->offset);
        if (subject->is_unexplained_arm)
            hrr_refuse(&subject->origin, "%s is an arm of a union; annotate it with when= or omit",
                       subject->label);
        certain = subject;
    }
}

/* `unnamed` is the member that `record` dissolves from, or NULL for the collection's own record. */
static void collect(struct collection *collection, const struct hrr_definition *record,
                    const struct hrr_subject *unnamed, unsigned depth)
{
    const struct hrr_scope *scope = collection->scope;
    size_t first = collection->subjects.count;

    for (size_t i = 0; i < record->members.count; i++) {
        const struct hrr_member *member = record->members.items[i];
        const char *path = hrr_pool_printf("%s.%s", record->name, member->name);
        const struct hrr_annotation *annotation = hrr_index_get(&scope->annotations, path);
        const struct hrr_definition *inner = hrr_model_definition(scope->model, member->type);
        bool omitted = annotation && (annotation->flags & HRR_FIELD_OMIT);
        struct hrr_subject *subject =
            hrr_subject_create(member->name, hrr_pool_printf("field '%s'", path), member->type,
                               annotation, collection->origin);

        subject->offset = (unnamed ? unnamed->offset : 0) + (uint32_t)member->value;
        subject->lenient = collection->lenient;
        subject->path = draft_path(scope, path);
        subject->siblings = unnamed ? unnamed->siblings : record->members;
        subject->position = unnamed ? unnamed->position : i;
        subject->holder = collection->holder;
        if (member->is_bit_field && !omitted && !collection->lenient)
            hrr_refuse(&subject->origin, "%s is a bit-field; annotate it with omit",
                       subject->label);
        if (member->is_bit_field || (omitted && depth > 0))
            continue;
        if (hrr_member_is_unnamed(member) && !annotation && hrr_definition_has_fields(inner) &&
            depth < DEEPEST_UNNAMED && !hrr_record_is_tagged(scope, inner, subject))
            collect(collection, inner, subject, depth + 1);
        else
            hrr_list_add(&collection->subjects, subject);
    }
    if (record->kind == HRR_DEFINITION_UNION)
        check_overlap(collection, first,
                      depth == 0 && hrr_record_is_tagged(scope, record, collection->holder));
}

struct hrr_list hrr_record_subjects(const struct hrr_scope *scope,
                                    const struct hrr_definition *record,
                                    const struct hrr_subject *holder)
{
    struct collection collection = {scope, origin_of(scope, record), holder->lenient, holder, {0}};

    collect(&collection, record, NULL, 0);
    return collection.subjects;
}

struct hrr_list hrr_variant_subjects(const struct hrr_scope *scope,
                                     const struct hrr_type_entry *variant, bool lenient)
{
    struct collection collection = {scope, variant->origin, lenient, NULL, {0}};
    struct hrr_list names = hrr_index_names(&variant->fields);

    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const struct hrr_annotation *arm = hrr_index_get(&variant->fields, name);

        if (arm->as)
            hrr_list_add(&collection.subjects,
                         hrr_subject_create(name, hrr_pool_printf("arm '%s'", name), arm->as, arm,
                                            variant->origin));
    }
    check_overlap(&collection, 0, true);
    return collection.subjects;
}
