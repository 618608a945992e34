#include "codegen/manifest/word.h"

#include "codegen/base/text.h"
#include "common/api.h"
#include "common/array.h"

const char *const hrr_word_kinds[HRR_WORD_KINDS] = {"effect", "role", "trait", "codec"};

static const struct {
    const char *word;
    uint16_t flags;
} directions[] = {
    {"in", HRR_FIELD_IN},
    {"out", HRR_FIELD_OUT},
    {"in|out", HRR_FIELD_IN | HRR_FIELD_OUT},
    {"releases", HRR_FIELD_RELEASES},
};

static void add_use(struct hrr_word *word, const struct hrr_node *node, bool is_needed)
{
    struct hrr_list pieces = hrr_list_split(hrr_text_squeeze(node->text), ' ');
    struct hrr_role_use *use = HRR_NEW(struct hrr_role_use);

    use->origin = node->origin;
    use->is_needed = is_needed;
    use->direction = pieces.count > 1 ? pieces.items[0] : "in";
    for (size_t i = 0; i < HRR_COUNT(directions); i++) {
        if (hrr_text_is(use->direction, directions[i].word))
            use->flags = directions[i].flags;
    }
    if (pieces.count == 1 || pieces.count == 2)
        use->roles = hrr_list_split(pieces.items[pieces.count - 1], '|');
    if (use->flags && use->roles.count)
        hrr_list_add(&word->uses, use);
    else
        hrr_refuse(&node->origin, "'%s' must be a role, alone or after in, out, in|out or releases",
                   node->text);
}

static void add_uses(struct hrr_word *word, const struct hrr_node *list, bool is_needed)
{
    struct hrr_list items = hrr_node_names(list);

    for (size_t i = 0; i < items.count; i++)
        add_use(word, items.items[i], is_needed);
}

const struct hrr_word *hrr_word_parse(const struct hrr_node *node, enum hrr_word_kind kind)
{
    static const char *const keys[HRR_WORD_KINDS] = {
        [HRR_WORD_EFFECT] = "means needs takes",
        [HRR_WORD_ROLE] = "means types written",
        [HRR_WORD_TRAIT] = "means needs takes",
        [HRR_WORD_CODEC] = "means",
    };
    struct hrr_word *word = HRR_NEW(struct hrr_word);

    word->name = node->name;
    word->origin = node->origin;
    if (node->kind == HRR_NODE_TEXT)
        return word;
    hrr_node_expect_keys(node, keys[kind]);
    if (!hrr_node_prose(hrr_node_get(node, "means")))
        hrr_refuse(&node->origin, "this needs 'means'");
    add_uses(word, hrr_node_get(node, "needs"), true);
    add_uses(word, hrr_node_get(node, "takes"), false);
    word->types = hrr_node_names(hrr_node_get(node, "types"));
    word->is_written = hrr_node_flag(hrr_node_get(node, "written"));
    return word;
}
