/* From what was seen to a verdict for each function, and for each floor. */
#include "matrix/runner/matrix.h"
#include "model/api/lookup.h"

static const struct hrr_matrix_group not_exported = {
    .name = "absent-from-library",
    .reason = "the headers declare it, but this library does not export it",
};

static const struct hrr_matrix_group ruled_out = {
    .name = "absent-from-architecture",
    .reason = "the manifest marks it unreachable on this architecture",
};

static const struct hrr_matrix_group *excuse_of(const struct hrr_matrix *matrix, int function)
{
    if (!matrix->observations[function].exported && matrix->release->signatures[function].declared)
        return &not_exported;
    if (matrix->target && hrr_function_is_bound((unsigned)function, "unreachable", matrix->target))
        return &ruled_out;
    return hrr_matrix_group_of(matrix, function);
}

static struct hrr_judgement failed(const char *detail)
{
    return (struct hrr_judgement){HRR_MATRIX_FAILED, NULL, detail};
}

static struct hrr_judgement judge_unreachable(struct hrr_matrix *matrix,
                                              const struct hrr_observation *seen,
                                              const struct hrr_matrix_group *group)
{
    const char *evidence = seen->crash ? seen->crash : seen->status;

    if (seen->succeeded)
        return failed(
            hrr_matrix_text(matrix, "it is listed as %s, but a call succeeded", group->name));
    if (group->evidence == HRR_MATRIX_EVIDENCE_FAILS && !seen->failed)
        return failed(hrr_matrix_text(matrix, "it is listed as %s, but no workload saw it fail",
                                      group->name));
    if (group->evidence == HRR_MATRIX_EVIDENCE_CRASHES && !seen->crash)
        return failed(hrr_matrix_text(matrix, "it is listed as %s, but its probe did not die in it",
                                      group->name));
    return (struct hrr_judgement){
        HRR_MATRIX_UNREACHABLE, group->name,
        evidence ? hrr_matrix_text(matrix, "%s (%s)", group->reason, evidence) : group->reason};
}

static struct hrr_judgement judge_function(struct hrr_matrix *matrix, int function)
{
    const struct hrr_observation *seen = &matrix->observations[function];
    const struct hrr_matrix_group *group = excuse_of(matrix, function);
    const char *detail;

    if (seen->fault)
        return failed(seen->fault);
    if (group)
        return judge_unreachable(matrix, seen, group);
    if (!seen->succeeded && seen->failed)
        return failed(hrr_matrix_text(matrix, "every call failed, the last with %s", seen->status));
    if (!seen->succeeded)
        return failed("no workload calls it, and it is not listed as unreachable");
    if (!seen->workload)
        return failed("no workload that calls it replayed as it should");
    if (hrr_matrix_functions[function].changes_data && !seen->dropped)
        return failed("it changes data, but no replay without its calls failed");
    detail = hrr_matrix_text(matrix, "in %s", seen->workload);
    if (seen->dropped)
        detail = hrr_matrix_text(matrix, "%s; %s without it", detail, seen->dropped);
    return (struct hrr_judgement){HRR_MATRIX_EXERCISED, NULL, detail};
}

/* What the machine's size or kind puts out of reach does not count against a floor. */
static bool counts_toward_floors(const struct hrr_matrix *matrix, int function)
{
    const struct hrr_matrix_group *group = excuse_of(matrix, function);

    return matrix->observations[function].exported && group != &ruled_out &&
           !(group && group->only_with_one_gpu);
}

static void check_floor(struct hrr_matrix *matrix, const char *name, struct hrr_matrix_count count,
                        unsigned floor)
{
    if (100 * count.exercised < floor * count.exported)
        hrr_matrix_fail(matrix, name,
                        hrr_matrix_text(matrix, "%u of %u functions is below the floor of %u%%",
                                        count.exercised, count.exported, floor));
}

void hrr_matrix_judge(struct hrr_matrix *matrix)
{
    for (int function = 0; function < HRR_API_COUNT; function++) {
        struct hrr_judgement judgement = judge_function(matrix, function);
        struct hrr_matrix_count *tier = &matrix->tiers[hrr_matrix_functions[function].tier];

        matrix->judgements[function] = judgement;
        matrix->failures += judgement.verdict == HRR_MATRIX_FAILED;
        if (counts_toward_floors(matrix, function)) {
            tier->exported++;
            tier->exercised += judgement.verdict == HRR_MATRIX_EXERCISED;
        }
    }
    for (size_t i = 0; i < HRR_MATRIX_TIER_COUNT; i++) {
        check_floor(matrix, hrr_matrix_tiers[i].name, matrix->tiers[i], hrr_matrix_tiers[i].floor);
        matrix->total.exported += matrix->tiers[i].exported;
        matrix->total.exercised += matrix->tiers[i].exercised;
    }
    check_floor(matrix, "all", matrix->total, HRR_MATRIX_FLOOR);
}
