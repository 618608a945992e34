#include "codegen/gate/baseline.h"

#include "codegen/base/text.h"

const char *hrr_baseline_format(const struct hrr_api *api)
{
    struct hrr_buffer out = {0};
    size_t counts[HRR_CLASS_LIMIT];

    hrr_api_count_classes(api, counts);
    hrr_buffer_printf(&out, "# The accepted class of each function. To accept a change, run "
                            "hrrgen --update-baseline.\n");
    for (size_t i = 0; i < HRR_CLASS_LIMIT; i++)
        hrr_buffer_printf(&out, "count %s %zu\n", hrr_class_names[i], counts[i]);
    for (size_t i = 0; i < api->functions.count; i++) {
        const struct hrr_api_function *function = api->functions.items[i];

        hrr_buffer_printf(&out, "%s %s\n", function->name, hrr_class_names[function->replay_class]);
    }
    return hrr_pool_adopt(&out);
}

/* Classes, by function. */
static struct hrr_index parse(const char *text)
{
    struct hrr_list lines = hrr_list_split(text ? text : "", '\n');
    struct hrr_index classes = {0};

    for (size_t i = 0; i < lines.count; i++) {
        struct hrr_list words = hrr_list_split(lines.items[i], ' ');

        if (words.count == 2 && hrr_text_is_identifier(words.items[0]))
            hrr_index_put(&classes, words.items[0], words.items[1]);
    }
    return classes;
}

struct hrr_list hrr_baseline_compare(const char *root, const struct hrr_api *api)
{
    struct hrr_index before =
        parse(hrr_text_read(hrr_pool_printf("%s/" HRR_BASELINE_PATH, root), NULL));
    struct hrr_index after = parse(hrr_baseline_format(api));
    struct hrr_list names = hrr_index_names_of_both(&before, &after);
    struct hrr_list changes = {0};

    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *old = hrr_index_get(&before, name);
        const char *new = hrr_index_get(&after, name);

        if (!old)
            hrr_list_add(&changes, hrr_pool_printf("added: %s (%s)", name, new));
        else if (!new)
            hrr_list_add(&changes, hrr_pool_printf("removed: %s (%s)", name, old));
        else if (!hrr_text_is(old, new))
            hrr_list_add(&changes, hrr_pool_printf("reclassified: %s (%s -> %s)", name, old, new));
    }
    return changes;
}
