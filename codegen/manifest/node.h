/* A YAML file as a tree in which every node knows its file, line and key. */
#pragma once

#include "codegen/base/refusal.h"

enum hrr_node_kind {
    HRR_NODE_TEXT,
    HRR_NODE_LIST,
    HRR_NODE_MAP,
};

struct hrr_node {
    enum hrr_node_kind kind;
    struct hrr_origin origin;
    const char *name; /* its key in the map that holds it; else NULL */
    const char *text;
    struct hrr_list children;
};

/* NULL, with a refusal, for what is not YAML or is beyond the limits. An empty file is a map. */
const struct hrr_node *hrr_node_parse(const char *file, const char *text);

/*
 * Each of these takes NULL as absent, and refuses a node of another kind as if it were absent. A
 * key with no value holds an empty map.
 */
const char *hrr_node_text(const struct hrr_node *node);
bool hrr_node_flag(const struct hrr_node *node);
struct hrr_list hrr_node_entries(const struct hrr_node *map);
const struct hrr_node *hrr_node_get(const struct hrr_node *map, const char *key);

/* A reason or title. It must not be blank, or be an answer such as `false`. */
const char *hrr_node_prose(const struct hrr_node *node);

/* A release, as hrr_release_series() numbers it. 0 if it is absent or refused. */
unsigned hrr_node_series(const struct hrr_node *node);

/* The nodes of a list of text, which must not be empty or repeat itself. */
struct hrr_list hrr_node_names(const struct hrr_node *list);

/* Refuses every key but the `known` ones, which have spaces between. */
void hrr_node_expect_keys(const struct hrr_node *map, const char *known);
