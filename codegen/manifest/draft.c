#include "codegen/manifest/draft.h"

#include "codegen/base/text.h"

void hrr_draft_put(struct hrr_draft *draft, const char *path, const char *value)
{
    struct hrr_list keys = hrr_list_split(path, '/');

    for (size_t i = 0; i < keys.count; i++) {
        if (!hrr_index_has(&draft->children, keys.items[i]))
            hrr_index_put(&draft->children, keys.items[i], HRR_NEW(struct hrr_draft));
        draft = hrr_index_get(&draft->children, keys.items[i]);
    }
    draft->value = value;
}

static void print_map(const struct hrr_draft *map, const struct hrr_manifest *manifest,
                      const char *prefix, int indent)
{
    struct hrr_list keys = hrr_index_names(&map->children);

    for (size_t i = 0; i < keys.count; i++) {
        const char *key = keys.items[i];
        const char *path = hrr_pool_printf("%s%s", prefix, key);
        const struct hrr_draft *child = hrr_index_get(&map->children, key);
        const struct hrr_origin *begun = hrr_index_get(&manifest->origins, path);

        if (begun)
            hrr_say("%*s# Add this to the entry at %s:%u.", indent, "", begun->file, begun->line);
        hrr_say("%*s%s:%s%s", indent, "", key, child->value ? " " : "",
                child->value ? child->value : "");
        print_map(child, manifest, hrr_pool_printf("%s.", path), indent + 2);
    }
}

void hrr_draft_print(const struct hrr_draft *draft, const struct hrr_manifest *manifest)
{
    if (hrr_index_names(&draft->children).count == 0)
        return;
    hrr_say("# To paste into manifest/. These are guesses: check each against HIP's source.");
    print_map(draft, manifest, "", 0);
}
