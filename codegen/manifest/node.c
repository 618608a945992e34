#include "codegen/manifest/node.h"

#include "codegen/base/text.h"
#include "codegen/model/model.h"
#include "common/array.h"

#include <strings.h>

static bool is_kind(const struct hrr_node *node, enum hrr_node_kind kind)
{
    static const char *const names[] = {"text", "a list", "a map"};

    if (node && node->kind != kind)
        hrr_refuse(&node->origin, "this must be %s", names[kind]);
    return node && node->kind == kind;
}

const char *hrr_node_text(const struct hrr_node *node)
{
    return is_kind(node, HRR_NODE_TEXT) ? node->text : NULL;
}

const char *hrr_node_prose(const struct hrr_node *node)
{
    static const char *const answers[] = {"", "true", "false", "yes", "no"};
    const char *text = hrr_node_text(node);

    if (!text)
        return NULL;
    text = hrr_text_trim(text);
    for (size_t i = 0; i < HRR_COUNT(answers); i++) {
        if (strcasecmp(text, answers[i]) == 0)
            hrr_refuse(&node->origin, "this must be an explanation, in words");
    }
    return text;
}

bool hrr_node_flag(const struct hrr_node *node)
{
    const char *text = hrr_node_text(node);

    if (text && !hrr_text_is(text, "true") && !hrr_text_is(text, "false"))
        hrr_refuse(&node->origin, "this must be true or false");
    return hrr_text_is(text, "true");
}

struct hrr_list hrr_node_entries(const struct hrr_node *map)
{
    bool is_blank = map && hrr_text_is(map->text, "");

    return !is_blank && is_kind(map, HRR_NODE_MAP) ? map->children : (struct hrr_list){0};
}

const struct hrr_node *hrr_node_get(const struct hrr_node *map, const char *key)
{
    struct hrr_list entries = hrr_node_entries(map);

    for (size_t i = 0; i < entries.count; i++) {
        const struct hrr_node *entry = entries.items[i];

        if (hrr_text_is(entry->name, key))
            return entry;
    }
    return NULL;
}

struct hrr_list hrr_node_names(const struct hrr_node *list)
{
    struct hrr_list names = {0};
    struct hrr_index seen = {0};

    if (!is_kind(list, HRR_NODE_LIST))
        return names;
    if (list->children.count == 0)
        hrr_refuse(&list->origin, "the list is empty");
    for (size_t i = 0; i < list->children.count; i++) {
        const struct hrr_node *item = list->children.items[i];

        if (!hrr_node_text(item))
            continue;
        if (hrr_index_get(&seen, item->text))
            hrr_refuse(&item->origin, "the list repeats '%s'", item->text);
        else
            hrr_list_add(&names, item);
        hrr_index_put(&seen, item->text, item);
    }
    return names;
}

unsigned hrr_node_series(const struct hrr_node *node)
{
    const char *text = hrr_node_text(node);
    unsigned series = text ? hrr_release_series(text) : 0;

    if (text && !series)
        hrr_refuse(&node->origin, "'%s' is no release; write one as 6.4", text);
    return series;
}

void hrr_node_expect_keys(const struct hrr_node *map, const char *known)
{
    struct hrr_list entries = hrr_node_entries(map);
    struct hrr_list keys = hrr_list_split(known, ' ');

    for (size_t i = 0; i < entries.count; i++) {
        const struct hrr_node *entry = entries.items[i];

        if (!hrr_list_holds(keys, entry->name))
            hrr_refuse_unknown(&entry->origin, "key", entry->name, keys);
    }
}
