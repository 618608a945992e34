/* From libyaml's events to a tree of nodes, within limits. */
#include "codegen/base/text.h"
#include "codegen/manifest/node.h"

#include <string.h>
#include <yaml.h>

#define NO_BREAK_SPACE "\xc2\xa0"
#define DEEPEST 64
/* What aliases may add to one file. */
#define MOST_ALIASED_NODES 100000
#define LONGEST_KEY 200

struct reader {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *file;
    const char *text;
    struct hrr_index anchors;
    size_t aliased_nodes;
    size_t aliased_bytes;
};

static struct hrr_origin here(const struct reader *reader, const char *key)
{
    return (struct hrr_origin){reader->file, (unsigned)reader->event.start_mark.line + 1, key};
}

static void *give_up(const struct reader *reader, const char *key, const char *reason)
{
    struct hrr_origin origin = here(reader, key);

    hrr_refuse(&origin, "%s", reason);
    return NULL;
}

/* For bytes that are not text, libyaml gives an offset and no line. */
static unsigned line_of_problem(const struct reader *reader)
{
    unsigned line = 1;

    if (reader->parser.error != YAML_READER_ERROR)
        return (unsigned)reader->parser.problem_mark.line + 1;
    for (size_t i = 0; i < reader->parser.problem_offset && reader->text[i]; i++)
        line += reader->text[i] == '\n';
    return line;
}

static bool advance(struct reader *reader)
{
    struct hrr_origin origin = {.file = reader->file};

    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    origin.line = line_of_problem(reader);
    hrr_refuse(&origin, "this is not YAML: %s%s",
               reader->parser.problem ? reader->parser.problem : "out of memory",
               hrr_text_matches(reader->text, "^ *\t") ? "; indent with spaces, not tabs" : "");
    return false;
}

/* Counts what a node would come to, written out at `depth`, against the limits. */
static bool charge_alias(struct reader *reader, const struct hrr_node *node, unsigned depth)
{
    reader->aliased_bytes += node->text ? strlen(node->text) : 0;
    if (++reader->aliased_nodes > MOST_ALIASED_NODES || reader->aliased_bytes > HRR_INPUT_LIMIT ||
        depth > DEEPEST)
        return false;
    for (size_t i = 0; i < node->children.count; i++) {
        if (!charge_alias(reader, node->children.items[i], depth + 1))
            return false;
    }
    return true;
}

static struct hrr_node *read_alias(struct reader *reader, const char *key, unsigned depth)
{
    const struct hrr_node *target =
        hrr_index_get(&reader->anchors, (const char *)reader->event.data.alias.anchor);
    struct hrr_node *node = HRR_NEW(struct hrr_node);

    if (!target)
        return give_up(reader, key, "the alias names no finished anchor");
    if (!charge_alias(reader, target, depth))
        return give_up(reader, key, "aliases expand the manifest beyond its limits");
    *node = *target;
    node->name = NULL;
    node->origin = here(reader, key);
    return node;
}

static struct hrr_node *read_node(struct reader *reader, const char *key, unsigned depth);

static bool read_items(struct reader *reader, struct hrr_node *list, unsigned depth)
{
    while (advance(reader)) {
        const struct hrr_node *item;

        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        item = read_node(reader, list->origin.key, depth + 1);
        if (!item)
            break;
        hrr_list_add(&list->children, item);
    }
    return false;
}

static struct hrr_node *read_entry(struct reader *reader, const char *parent, unsigned depth)
{
    const struct hrr_node *name = read_node(reader, parent, depth);
    const char *key;
    struct hrr_node *value;

    if (!name)
        return NULL;
    if (name->kind != HRR_NODE_TEXT || strlen(name->text) > LONGEST_KEY)
        return give_up(reader, parent, "a key must be short text");
    key = parent ? hrr_pool_printf("%.*s.%s", LONGEST_KEY, parent, name->text) : name->text;
    value = advance(reader) ? read_node(reader, key, depth) : NULL;
    if (value) {
        value->name = name->text;
        value->origin.line = name->origin.line;
    }
    return value;
}

static bool read_entries(struct reader *reader, struct hrr_node *map, unsigned depth)
{
    struct hrr_index seen = {0};

    while (advance(reader)) {
        const struct hrr_node *entry;
        const struct hrr_node *first;

        if (reader->event.type == YAML_MAPPING_END_EVENT)
            return true;
        entry = read_entry(reader, map->origin.key, depth + 1);
        if (!entry)
            break;
        first = hrr_index_get(&seen, entry->name);
        if (first) {
            hrr_refuse(&entry->origin, "duplicate key; the first is on line %u",
                       first->origin.line);
        } else {
            hrr_index_put(&seen, entry->name, entry);
            hrr_list_add(&map->children, entry);
        }
    }
    return false;
}

static const char *anchor_of(const yaml_event_t *event)
{
    const yaml_char_t *anchor = event->data.scalar.anchor;

    if (event->type == YAML_SEQUENCE_START_EVENT)
        anchor = event->data.sequence_start.anchor;
    else if (event->type == YAML_MAPPING_START_EVENT)
        anchor = event->data.mapping_start.anchor;
    return anchor ? hrr_pool_copy((const char *)anchor) : NULL;
}

static bool is_null(const yaml_event_t *scalar, const char *text)
{
    return scalar->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (hrr_text_is(text, "~") || strcasecmp(text, "null") == 0);
}

/* Reads the node that the present event starts. */
static struct hrr_node *read_node(struct reader *reader, const char *key, unsigned depth)
{
    const yaml_event_t *event = &reader->event;
    struct hrr_node *node;
    const char *anchor;

    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, key, depth);
    node = HRR_NEW(struct hrr_node);
    node->origin = here(reader, key);
    anchor = anchor_of(event);
    if (event->type == YAML_SCALAR_EVENT) {
        node->text = hrr_pool_copy((const char *)event->data.scalar.value);
        if (strlen(node->text) != event->data.scalar.length)
            return give_up(reader, key, "text must not hold a NUL");
        if (is_null(event, node->text))
            node->text = "";
    } else if (depth > DEEPEST) {
        return give_up(reader, NULL, "the manifest is more than 64 levels deep");
    } else {
        node->kind = event->type == YAML_MAPPING_START_EVENT ? HRR_NODE_MAP : HRR_NODE_LIST;
        if (!(node->kind == HRR_NODE_MAP ? read_entries : read_items)(reader, node, depth))
            return NULL;
    }
    if (anchor)
        hrr_index_put(&reader->anchors, anchor, node);
    return node;
}

/* Passes an event that the grammar makes certain, such as the start of the stream. */
static bool advance_twice(struct reader *reader)
{
    bool passed = advance(reader);

    return passed && advance(reader);
}

static const struct hrr_node *read_stream(struct reader *reader)
{
    static const struct hrr_node empty = {.kind = HRR_NODE_MAP};
    const struct hrr_node *root;

    if (!advance_twice(reader))
        return NULL;
    if (reader->event.type == YAML_STREAM_END_EVENT)
        return &empty;
    root = advance(reader) ? read_node(reader, NULL, 1) : NULL;
    if (!root || !advance_twice(reader))
        return NULL;
    if (reader->event.type != YAML_STREAM_END_EVENT)
        return give_up(reader, NULL, "a file must hold one document");
    return root;
}

/* Text from a web page has these. YAML takes one for a letter, and then misreads the line. */
static bool refuse_no_break_space(const char *file, const char *text)
{
    struct hrr_origin origin = {file, 1, NULL};

    for (const char *at = text; *at; at++) {
        if (hrr_text_starts(at, NO_BREAK_SPACE) && (at == text || strchr(":, \n", at[-1]))) {
            hrr_refuse(&origin, "this line has a no-break space (U+00A0); type a plain one");
            return true;
        }
        origin.line += *at == '\n';
    }
    return false;
}

const struct hrr_node *hrr_node_parse(const char *file, const char *text)
{
    struct reader reader = {.file = file, .text = text};
    const struct hrr_node *root;

    if (refuse_no_break_space(file, text))
        return NULL;
    if (!yaml_parser_initialize(&reader.parser))
        return give_up(&reader, NULL, "out of memory");
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
    root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}
