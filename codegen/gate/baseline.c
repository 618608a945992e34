#include "codegen/gate/baseline.h"

#include "codegen/base/text.h"

#include <string.h>

#define TITLE "# The accepted class and meaning of each function, and the roles in each struct.\n"
#define OLD_TITLE "# The accepted class of each function."

static void add_pair(struct hrr_list *words, const char *key, const char *value)
{
    if (value)
        hrr_list_add(words, hrr_pool_printf("%s=%s", key, value));
}

static void add_annotation(struct hrr_list *words, const char *name,
                           const struct hrr_annotation *annotation)
{
    if (annotation && annotation->role)
        hrr_list_add(words, hrr_pool_printf("%s:%s", name, annotation->role));
    if (annotation && (annotation->flags & HRR_FIELD_RELEASES))
        add_pair(words, "releases", name);
}

static struct hrr_list describe_function(const struct hrr_api_function *function)
{
    const struct hrr_function_entry *entry = function->entry;
    struct hrr_index traits = {0};
    struct hrr_list words = {0};

    hrr_list_add(&words, hrr_class_names[function->replay_class]);
    if (function->base != function) {
        add_pair(&words, function->own->per_thread ? "per_thread" : "alias", function->base->name);
        return words;
    }
    add_pair(&words, "effect", entry->effect ? entry->effect->text : NULL);
    for (size_t i = 0; i < entry->traits.count; i++)
        hrr_index_put(&traits, ((const struct hrr_node *)entry->traits.items[i])->text, NULL);
    if (entry->traits.count)
        add_pair(&words, "traits", hrr_text_join(hrr_index_names(&traits), ","));
    add_pair(&words, "capture", entry->capture);
    add_pair(&words, "replay", entry->replay);
    for (size_t i = 0; i < function->parameters.count; i++) {
        const struct hrr_api_parameter *parameter = function->parameters.items[i];

        add_annotation(&words, parameter->name, parameter->annotation);
    }
    return words;
}

static void format_type(struct hrr_buffer *out, const struct hrr_type_entry *type)
{
    struct hrr_list paths = hrr_index_names(&type->fields);
    struct hrr_list words = {0};

    for (size_t i = 0; i < paths.count; i++)
        add_annotation(&words, paths.items[i], hrr_index_get(&type->fields, paths.items[i]));
    if (words.count)
        hrr_buffer_printf(out, "%s struct %s\n", type->name, hrr_text_join(words, " "));
}

const char *hrr_baseline_format(const struct hrr_api *api)
{
    struct hrr_list types = hrr_index_items(&api->manifest->types);
    struct hrr_buffer out = {0};
    size_t counts[HRR_CLASS_LIMIT];

    hrr_api_count_classes(api, counts);
    hrr_buffer_printf(&out, TITLE "# To accept a change, run hrrgen --update-baseline.\n");
    for (size_t i = 0; i < HRR_CLASS_LIMIT; i++)
        hrr_buffer_printf(&out, "count %s %zu\n", hrr_class_names[i], counts[i]);
    for (size_t i = 0; i < api->functions.count; i++) {
        const struct hrr_api_function *function = api->functions.items[i];

        hrr_buffer_printf(&out, "%s %s\n", function->name,
                          hrr_text_join(describe_function(function), " "));
    }
    for (size_t i = 0; i < types.count; i++)
        format_type(&out, types.items[i]);
    return hrr_pool_adopt(&out);
}

static struct hrr_baseline parse(const char *text)
{
    struct hrr_baseline baseline = {text, .holds_only_classes = hrr_text_starts(text, OLD_TITLE)};
    struct hrr_list lines = hrr_list_split(text, '\n');

    for (size_t i = 0; i < lines.count; i++) {
        char *words = lines.items[i];
        const char *name = strsep(&words, " ");

        if (words && hrr_text_is_identifier(name) && !hrr_text_is(name, "count"))
            hrr_index_put(&baseline.entries, name, hrr_text_squeeze(words));
    }
    return baseline;
}

struct hrr_baseline hrr_baseline_read(const char *root)
{
    const char *text = hrr_text_read(hrr_pool_printf("%s/" HRR_BASELINE_PATH, root), NULL);

    return parse(text ? text : "");
}

static const char *class_in(const char *words)
{
    return hrr_pool_slice(words, strcspn(words, " "));
}

/* The words of one entry that another lacks. */
static const char *surplus(const char *entry, const char *other)
{
    struct hrr_list words = hrr_list_split(entry, ' ');
    struct hrr_list others = hrr_list_split(other, ' ');
    struct hrr_list only = {0};

    for (size_t i = 0; i < words.count; i++) {
        if (!hrr_list_holds(others, words.items[i]))
            hrr_list_add(&only, words.items[i]);
    }
    return only.count ? hrr_text_join(only, " ") : "nothing";
}

/* NULL for none. Either entry is NULL if it does not exist. */
static const char *describe_change(const char *name, const char *old, const char *new,
                                   bool only_classes)
{
    if (!old && only_classes && hrr_text_is(class_in(new), "struct"))
        return NULL;
    if (!old)
        return hrr_pool_printf("added: %s (%s)", name, new);
    if (!new)
        return hrr_pool_printf("removed: %s (%s)", name, old);
    if (hrr_text_is(old, only_classes ? class_in(new) : new))
        return NULL;
    return hrr_pool_printf("%s: %s (%s -> %s)",
                           hrr_text_is(class_in(old), class_in(new)) ? "new meaning"
                                                                     : "reclassified",
                           name, surplus(old, new), surplus(new, old));
}

struct hrr_list hrr_baseline_compare(const struct hrr_baseline *baseline, const struct hrr_api *api)
{
    struct hrr_index after = parse(hrr_baseline_format(api)).entries;
    struct hrr_list names = hrr_index_names_of_both(&baseline->entries, &after);
    struct hrr_list changes = {0};

    if (baseline->holds_only_classes)
        hrr_list_add(&changes, "it held only classes, and now holds effects, roles and traits too");
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *change =
            describe_change(name, hrr_index_get(&baseline->entries, name),
                            hrr_index_get(&after, name), baseline->holds_only_classes);

        if (change)
            hrr_list_add(&changes, change);
    }
    return changes;
}
