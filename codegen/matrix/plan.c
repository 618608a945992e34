#include "codegen/matrix/plan.h"

#include "codegen/base/text.h"
#include "common/array.h"
#include "common/number.h"

#include <fnmatch.h>
#include <string.h>

#define MOST_GPUS 8

const char *const hrr_replay_words[] = {"plain", "stubbed", "refused"};
const char *const hrr_evidence_words[] = {"none", "fails", "crashes"};

static const struct hrr_matrix_group absent = {
    .name = "absent-from-sdk-headers",
    .reason = "this release's headers do not declare it",
};

struct matrix_planner {
    const struct hrr_api *api;
    struct hrr_matrix_plan *plan;
    struct hrr_index sections;
};

static unsigned read_number(const struct hrr_node *node, unsigned least, unsigned most)
{
    uint64_t number = least;
    struct hrr_error error;

    if (hrr_node_text(node) && !hrr_number_parse(node->text, least, most, &number, &error))
        hrr_refuse(&node->origin, "%s", error.message);
    return (unsigned)number;
}

/* The place of a node's text among `words`; 0 if the node is absent. */
static unsigned read_choice(const struct hrr_node *node, const char *const *words, size_t count)
{
    struct hrr_list choices = {(void **)words, count, count};
    size_t place = hrr_list_place(choices, hrr_node_text(node));

    if (hrr_node_text(node) && !place)
        hrr_refuse_unknown(&node->origin, node->name, node->text, choices);
    return place ? (unsigned)place - 1 : 0;
}

static const struct hrr_node *require_key(const struct hrr_node *map, const char *key)
{
    const struct hrr_node *node = hrr_node_get(map, key);

    if (!node)
        hrr_refuse(&map->origin, "this needs '%s'", key);
    return node;
}

static struct hrr_list entries_of(const struct matrix_planner *planner, const char *section)
{
    struct hrr_list entries = hrr_node_entries(hrr_index_get(&planner->sections, section));
    struct hrr_index by_name = {0};

    for (size_t i = 0; i < entries.count; i++)
        hrr_index_put(&by_name, ((const struct hrr_node *)entries.items[i])->name,
                      entries.items[i]);
    return hrr_index_items(&by_name);
}

/* For each function, whether the pattern matches it. */
static bool *match(const struct hrr_api *api, const struct hrr_node *pattern)
{
    bool *matches = hrr_pool_array(api->functions.count, sizeof(*matches));
    bool any = false;

    for (size_t i = 0; i < api->functions.count; i++) {
        const struct hrr_api_function *function = api->functions.items[i];

        matches[i] = fnmatch(pattern->text, function->name, 0) == 0;
        any |= matches[i];
    }
    if (!any)
        hrr_refuse_missing(&pattern->origin, "function", pattern->text, &api->functions_by_name);
    return matches;
}

static size_t number_of(const struct hrr_api *api, const struct hrr_api_function *function)
{
    size_t number = 0;

    while (api->functions.items[number] != function)
        number++;
    return number;
}

/* `winners` holds, for each function, the longest pattern that has matched it so far. */
static void claim_functions(const struct matrix_planner *planner, const struct hrr_node *pattern,
                            const struct hrr_node **winners)
{
    const bool *matches = match(planner->api, pattern);

    for (size_t i = 0; i < planner->api->functions.count; i++) {
        const struct hrr_api_function *function = planner->api->functions.items[i];
        size_t best = winners[i] ? strlen(winners[i]->text) : 0;
        struct hrr_planned_function *planned = &planner->plan->functions[i];

        if (!matches[i] || strlen(pattern->text) < best)
            continue;
        if (winners[i] && strlen(pattern->text) == best &&
            planned->tier != planner->plan->tiers.count)
            hrr_refuse(&pattern->origin, "%s is in two tiers, by '%s' and by '%s'", function->name,
                       winners[i]->text, pattern->text);
        winners[i] = pattern;
        planned->tier = planner->plan->tiers.count;
    }
}

static void plan_tiers(const struct matrix_planner *planner, const struct hrr_origin *fallback)
{
    const struct hrr_api *api = planner->api;
    const struct hrr_node **winners = hrr_pool_array(api->functions.count, sizeof(*winners));
    struct hrr_list nodes = entries_of(planner, "tiers");

    for (size_t i = 0; i < nodes.count; i++) {
        const struct hrr_node *node = nodes.items[i];
        struct hrr_list patterns = hrr_node_names(require_key(node, "functions"));
        struct hrr_matrix_tier *tier = HRR_NEW(struct hrr_matrix_tier);

        hrr_node_expect_keys(node, "title floor functions");
        tier->name = node->name;
        tier->title = hrr_node_prose(require_key(node, "title"));
        tier->floor = read_number(require_key(node, "floor"), 0, 100);
        for (size_t j = 0; j < patterns.count; j++)
            claim_functions(planner, patterns.items[j], winners);
        hrr_list_add(&planner->plan->tiers, tier);
    }
    for (size_t i = 0; i < api->functions.count; i++) {
        const struct hrr_api_function *function = api->functions.items[i];
        size_t base = number_of(api, function->base);

        if (!winners[base])
            hrr_refuse(fallback, "%s is in no tier", function->base->name);
        planner->plan->functions[i].tier = planner->plan->functions[base].tier;
    }
}

static void plan_workloads(const struct matrix_planner *planner, struct hrr_list sources)
{
    struct hrr_list nodes = entries_of(planner, "workloads");
    struct hrr_list named = {0};

    for (size_t i = 0; i < nodes.count; i++) {
        const struct hrr_node *node = nodes.items[i];
        struct hrr_matrix_workload *workload = HRR_NEW(struct hrr_matrix_workload);
        const char *source = hrr_pool_printf("%s" HRR_WORKLOAD_SUFFIX, node->name);

        hrr_node_expect_keys(node, "gpus replay");
        workload->name = node->name;
        workload->gpus = read_number(hrr_node_get(node, "gpus"), 1, MOST_GPUS);
        workload->replay = (enum hrr_matrix_replay)read_choice(
            hrr_node_get(node, "replay"), hrr_replay_words, HRR_COUNT(hrr_replay_words));
        if (!hrr_list_holds(sources, source))
            hrr_refuse(&node->origin, "there is no " HRR_WORKLOAD_FOLDER "/%s", source);
        hrr_list_add(&named, source);
        hrr_list_add(&planner->plan->workloads, workload);
    }
    for (size_t i = 0; i < sources.count; i++) {
        const char *source = sources.items[i];
        struct hrr_origin origin = {.file = hrr_pool_printf(HRR_WORKLOAD_FOLDER "/%s", source)};

        if (hrr_text_ends(source, HRR_WORKLOAD_SUFFIX) && !hrr_list_holds(named, source))
            hrr_refuse(&origin, "'workloads' does not name it, so it would never run");
    }
}

/* For each release, whether the list names it. With no list, all are named. */
static bool *read_releases(const struct hrr_api *api, const struct hrr_node *list)
{
    bool *named = hrr_pool_array(api->models.count, sizeof(*named));
    struct hrr_list nodes = hrr_node_names(list);
    struct hrr_list series = {0};

    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_header_model *model = api->models.items[i];

        hrr_list_add(&series, hrr_pool_printf("%u.%u", model->major, model->minor));
        named[i] = !list;
    }
    for (size_t i = 0; i < nodes.count; i++) {
        const struct hrr_node *node = nodes.items[i];
        unsigned wanted = hrr_node_series(node);
        size_t place = 0;

        while (place < api->models.count && hrr_model_series(api->models.items[place]) != wanted)
            place++;
        if (place < api->models.count)
            named[place] = true;
        else if (wanted)
            hrr_refuse_unknown(&node->origin, "release", node->text, series);
    }
    return named;
}

static void rule_out(const struct matrix_planner *planner, const struct hrr_matrix_group *group,
                     const struct hrr_node *name, const bool *releases)
{
    const struct hrr_api *api = planner->api;
    const struct hrr_api_function *function = hrr_index_get(&api->functions_by_name, name->text);
    const struct hrr_matrix_group **groups;

    if (!function) {
        hrr_refuse_missing(&name->origin, "function", name->text, &api->functions_by_name);
        return;
    }
    groups = planner->plan->functions[number_of(api, function)].unreachable;
    for (size_t i = 0; i < api->models.count; i++) {
        if (releases[i] && groups[i] && groups[i] != &absent)
            hrr_refuse(&name->origin, "%s is also unreachable as %s", name->text, groups[i]->name);
        if (releases[i] && !groups[i])
            groups[i] = group;
    }
}

static void plan_group(const struct matrix_planner *planner, const struct hrr_node *node)
{
    static const char *const conditions[] = {"always", "one_gpu", "softgpu"};
    struct hrr_matrix_group *group = HRR_NEW(struct hrr_matrix_group);
    struct hrr_list names = hrr_node_names(require_key(node, "functions"));
    const bool *releases = read_releases(planner->api, hrr_node_get(node, "releases"));
    unsigned when = read_choice(hrr_node_get(node, "when"), conditions, HRR_COUNT(conditions));

    hrr_node_expect_keys(node, "reason evidence releases when functions");
    group->name = node->name;
    group->reason = hrr_node_prose(require_key(node, "reason"));
    group->evidence = (enum hrr_matrix_evidence)read_choice(
        require_key(node, "evidence"), hrr_evidence_words, HRR_COUNT(hrr_evidence_words));
    group->only_with_one_gpu = hrr_text_is(conditions[when], "one_gpu");
    group->only_on_softgpu = hrr_text_is(conditions[when], "softgpu");
    if (group->name[strspn(group->name, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        hrr_refuse(&node->origin, "a name must be of small letters, digits and '-'");
    if (hrr_text_is(group->name, absent.name))
        hrr_refuse(&node->origin, "this group is derived from the headers, and never listed");
    for (size_t i = 0; i < names.count; i++)
        rule_out(planner, group, names.items[i], releases);
    hrr_list_add(&planner->plan->groups, group);
}

static void plan_groups(const struct matrix_planner *planner)
{
    const struct hrr_api *api = planner->api;
    struct hrr_list nodes = entries_of(planner, "unreachable");

    hrr_list_add(&planner->plan->groups, &absent);
    for (size_t i = 0; i < api->functions.count; i++) {
        const struct hrr_api_function *function = api->functions.items[i];
        const struct hrr_matrix_group **groups = hrr_pool_array(api->models.count, sizeof(*groups));

        for (size_t release = 0; release < api->models.count; release++)
            groups[release] = function->forms[release].declared ? NULL : &absent;
        planner->plan->functions[i].unreachable = groups;
    }
    for (size_t i = 0; i < nodes.count; i++)
        plan_group(planner, nodes.items[i]);
}

static void plan_data_changes(const struct matrix_planner *planner)
{
    const struct hrr_api *api = planner->api;
    const struct hrr_node *section = hrr_index_get(&planner->sections, "changes_data");
    struct hrr_list effects = hrr_node_names(hrr_node_get(section, "effects"));
    struct hrr_list patterns = hrr_node_names(hrr_node_get(section, "functions"));
    struct hrr_index named = {0};

    hrr_node_expect_keys(section, "effects functions");
    for (size_t i = 0; i < effects.count; i++) {
        const struct hrr_node *effect = effects.items[i];
        const struct hrr_index *known = &api->manifest->words[HRR_WORD_EFFECT];

        if (!hrr_index_has(known, effect->text))
            hrr_refuse_missing(&effect->origin, "effect", effect->text, known);
        hrr_index_put(&named, effect->text, effect);
    }
    for (size_t i = 0; i < api->functions.count; i++) {
        const struct hrr_api_function *function = api->functions.items[i];
        const struct hrr_node *effect = function->entry->effect;

        planner->plan->functions[i].changes_data = function->replay_class == HRR_CLASS_REAL &&
                                                   effect && hrr_index_has(&named, effect->text);
    }
    for (size_t i = 0; i < patterns.count; i++) {
        const bool *matches = match(api, patterns.items[i]);

        for (size_t j = 0; j < api->functions.count; j++)
            planner->plan->functions[j].changes_data |= matches[j];
    }
}

static void merge(struct matrix_planner *planner, const struct hrr_node *file)
{
    struct hrr_list sections = hrr_node_entries(file);

    hrr_node_expect_keys(file, "floor run_on tiers workloads unreachable changes_data");
    for (size_t i = 0; i < sections.count; i++) {
        const struct hrr_node *section = sections.items[i];
        const struct hrr_node *first = hrr_index_get(&planner->sections, section->name);

        if (first)
            hrr_refuse(&section->origin, "duplicate key; the first is at %s:%u", first->origin.file,
                       first->origin.line);
        hrr_index_put(&planner->sections, section->name, section);
    }
}

const struct hrr_matrix_plan *hrr_matrix_plan_make(const struct hrr_api *api, struct hrr_list files,
                                                   struct hrr_list sources)
{
    struct matrix_planner planner = {.api = api, .plan = HRR_NEW(struct hrr_matrix_plan)};
    const struct hrr_node *tiers;

    for (size_t i = 0; i < files.count; i++)
        merge(&planner, files.items[i]);
    tiers = hrr_index_get(&planner.sections, "tiers");
    planner.plan->floor = read_number(hrr_index_get(&planner.sections, "floor"), 0, 100);
    planner.plan->is_run = read_releases(api, hrr_index_get(&planner.sections, "run_on"));
    planner.plan->functions =
        hrr_pool_array(api->functions.count, sizeof(struct hrr_planned_function));
    plan_tiers(&planner, tiers ? &tiers->origin : &(struct hrr_origin){.file = "matrix"});
    plan_workloads(&planner, sources);
    plan_groups(&planner);
    plan_data_changes(&planner);
    return planner.plan;
}
