/* hrr_matrix.h: what the matrix expects of each function. */
#include "codegen/base/text.h"
#include "codegen/emit/emit.h"
#include "codegen/emit/spelling.h"

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static void emit_tiers(struct hrr_buffer *out, const struct hrr_matrix_plan *plan)
{
    hrr_buffer_printf(out, "static const struct hrr_matrix_tier hrr_matrix_tiers[] = {\n");
    for (size_t i = 0; i < plan->tiers.count; i++) {
        const struct hrr_matrix_tier *tier = plan->tiers.items[i];

        hrr_buffer_printf(out, "    {%s, %s, %u},\n", hrr_text_literal(tier->name),
                          hrr_text_literal(tier->title), tier->floor);
    }
    hrr_buffer_printf(out, "};\n\n");
}

static void emit_workloads(struct hrr_buffer *out, const struct hrr_matrix_plan *plan)
{
    hrr_buffer_printf(out, "static const struct hrr_matrix_workload hrr_matrix_workloads[] = {\n");
    for (size_t i = 0; i < plan->workloads.count; i++) {
        const struct hrr_matrix_workload *workload = plan->workloads.items[i];

        hrr_buffer_printf(out, "    {%s, %u, %s},\n", hrr_text_literal(workload->name),
                          workload->gpus,
                          hrr_spell_constant("matrix_replay", hrr_replay_words[workload->replay]));
    }
    hrr_buffer_printf(out, "};\n\n");
}

static const char *symbol_of(const struct hrr_matrix_group *group)
{
    return hrr_pool_printf("group_%s", hrr_spell_identifier(group->name));
}

static void emit_groups(struct hrr_buffer *out, const struct hrr_matrix_plan *plan)
{
    for (size_t i = 0; i < plan->groups.count; i++) {
        const struct hrr_matrix_group *group = plan->groups.items[i];

        hrr_buffer_printf(
            out,
            "__attribute__((unused)) static const struct hrr_matrix_group %s = {\n    %s, %s,\n    "
            "%s, %s, %s};\n",
            symbol_of(group), hrr_text_literal(group->name), hrr_text_literal(group->reason),
            hrr_spell_constant("matrix_evidence", hrr_evidence_words[group->evidence]),
            truth(group->only_with_one_gpu), truth(group->only_on_softgpu));
    }
}

static void emit_function(struct hrr_buffer *out, const struct hrr_api *api, const char *name,
                          const struct hrr_planned_function *planned)
{
    struct hrr_list groups = {0};

    for (size_t i = 0; i < api->models.count; i++) {
        const struct hrr_matrix_group *group = planned->unreachable[i];

        hrr_list_add(&groups, group ? hrr_pool_printf("&%s", symbol_of(group)) : "NULL");
    }
    hrr_buffer_printf(out, "    [HRR_API_%s] = {%zu, %s, {%s}},\n", name, planned->tier,
                      truth(planned->changes_data), hrr_text_join(groups, ", "));
}

void hrr_emit_matrix(struct hrr_buffer *out, const struct hrr_api *api,
                     const struct hrr_matrix_plan *plan)
{
    hrr_buffer_printf(out,
                      "#include \"common/expectation.h\"\n#include \"generated/hrr_api.h\"\n\n"
                      "enum {\n    HRR_MATRIX_FLOOR = %u,\n    HRR_MATRIX_TIER_COUNT = %zu,\n"
                      "    HRR_MATRIX_WORKLOAD_COUNT = %zu,\n};\n\n",
                      plan->floor, plan->tiers.count, plan->workloads.count);
    emit_tiers(out, plan);
    emit_workloads(out, plan);
    emit_groups(out, plan);
    hrr_buffer_printf(out, "\nstatic const struct {\n    unsigned tier;\n    bool changes_data;\n"
                           "    const struct hrr_matrix_group *unreachable[HRR_RELEASE_COUNT];\n"
                           "} hrr_matrix_functions[HRR_API_COUNT] = {\n");
    for (size_t i = 0; i < api->functions.count; i++) {
        const struct hrr_api_function *function = api->functions.items[i];

        emit_function(out, api, function->name, &plan->functions[i]);
    }
    hrr_buffer_printf(out, "};\n");
}
