#include "matrix/runner/report.h"

#include "common/escape.h"

#include <string.h>

static const char *const verdicts[] = {"exercised", "unreachable", "failed"};
static const char *const classes[] = {"real", "manual", "noop", "unreplayable", "unclassified"};

static const char *tier_of(int function)
{
    return hrr_matrix_tiers[hrr_matrix_functions[function].tier].name;
}

static const char *class_of(int function)
{
    return classes[hrr_functions[function].replay_class];
}

static void end_line(struct hrr_buffer *out, const char *text)
{
    hrr_buffer_append_escaped(out, text, strlen(text));
    hrr_buffer_append_byte(out, '\n');
}

static void print_functions(struct hrr_buffer *out, const struct hrr_matrix *matrix,
                            enum hrr_matrix_verdict verdict)
{
    for (int function = 0; function < HRR_API_COUNT; function++) {
        const struct hrr_judgement *judgement = &matrix->judgements[function];

        if (judgement->verdict != verdict)
            continue;
        hrr_buffer_printf(out, "%-11s  %s  %-12s  %s: ", verdicts[verdict], tier_of(function),
                          class_of(function), hrr_functions[function].name);
        end_line(out, judgement->detail);
    }
}

static void print_count(struct hrr_buffer *out, const char *name, struct hrr_matrix_count count,
                        unsigned floor, const char *title)
{
    hrr_buffer_printf(
        out, "%-4s  %9u  %8u  %5.1f%%  %4u%%  %s\n", name, count.exercised, count.exported,
        count.exported ? 100.0 * count.exercised / count.exported : 100, floor, title);
}

void hrr_matrix_report_text(struct hrr_buffer *out, const struct hrr_matrix *matrix)
{
    print_functions(out, matrix, HRR_MATRIX_EXERCISED);
    print_functions(out, matrix, HRR_MATRIX_UNREACHABLE);
    print_functions(out, matrix, HRR_MATRIX_FAILED);
    for (const struct hrr_matrix_fault *fault = matrix->faults; fault; fault = fault->next) {
        hrr_buffer_printf(out, "%-11s  %s: ", verdicts[HRR_MATRIX_FAILED], fault->subject);
        end_line(out, fault->text);
    }
    hrr_buffer_printf(out, "\ntier  exercised  exported   share  floor\n");
    for (size_t i = 0; i < HRR_MATRIX_TIER_COUNT; i++)
        print_count(out, hrr_matrix_tiers[i].name, matrix->tiers[i], hrr_matrix_tiers[i].floor,
                    hrr_matrix_tiers[i].title);
    print_count(out, "all", matrix->total, HRR_MATRIX_FLOOR, "every function");
    hrr_buffer_printf(out, "\nFailures: %u, with HIP %d (as %s) on %s ", matrix->failures,
                      matrix->runtime_version, matrix->release->name,
                      matrix->options.softgpu ? "the software GPU's" : "this machine's");
    end_line(out, matrix->target ? matrix->target : "GPU");
}

/* `before` is the punctuation that comes first. */
static void json_text(struct hrr_buffer *out, const char *before, const char *key, const char *text)
{
    hrr_buffer_printf(out, "%s\"%s\": ", before, key);
    if (text)
        hrr_buffer_append_json_string(out, text, strlen(text));
    else
        hrr_buffer_append_text(out, "null");
}

static void json_count(struct hrr_buffer *out, struct hrr_matrix_count count, unsigned floor)
{
    hrr_buffer_printf(out, ", \"exercised\": %u, \"exported\": %u, \"floor\": %u", count.exercised,
                      count.exported, floor);
}

static void json_function(struct hrr_buffer *out, const struct hrr_matrix *matrix, int function)
{
    const struct hrr_judgement *judgement = &matrix->judgements[function];
    const struct hrr_observation *seen = &matrix->observations[function];

    json_text(out, function ? ",\n  {" : "\n  {", "name", hrr_functions[function].name);
    json_text(out, ", ", "tier", tier_of(function));
    json_text(out, ", ", "class", class_of(function));
    json_text(out, ", ", "verdict", verdicts[judgement->verdict]);
    json_text(out, ", ", "group", judgement->group);
    json_text(out, ", ", "detail", judgement->detail);
    json_text(out, ", ", "workload", seen->workload);
    json_text(out, ", ", "dropped", seen->dropped);
    hrr_buffer_printf(out, ", \"exported\": %s, \"succeeded\": %zu, \"failed\": %zu}",
                      seen->exported ? "true" : "false", (size_t)seen->succeeded,
                      (size_t)seen->failed);
}

void hrr_matrix_report_json(struct hrr_buffer *out, const struct hrr_matrix *matrix)
{
    json_text(out, "{", "release", matrix->release->name);
    json_text(out, ", ", "target", matrix->target);
    hrr_buffer_printf(out,
                      ", \"runtime_version\": %d, \"gpus\": %zu, \"softgpu\": %s, \"failures\": %u",
                      matrix->runtime_version, matrix->gpus,
                      matrix->options.softgpu ? "true" : "false", matrix->failures);
    json_count(out, matrix->total, HRR_MATRIX_FLOOR);
    hrr_buffer_append_text(out, ",\n \"tiers\": [");
    for (size_t i = 0; i < HRR_MATRIX_TIER_COUNT; i++) {
        json_text(out, i ? ",\n  {" : "\n  {", "name", hrr_matrix_tiers[i].name);
        json_count(out, matrix->tiers[i], hrr_matrix_tiers[i].floor);
        hrr_buffer_append_text(out, "}");
    }
    hrr_buffer_append_text(out, "],\n \"faults\": [");
    for (const struct hrr_matrix_fault *fault = matrix->faults; fault; fault = fault->next) {
        json_text(out, "\n  {", "subject", fault->subject);
        json_text(out, ", ", "text", fault->text);
        hrr_buffer_append_text(out, fault->next ? "}," : "}");
    }
    hrr_buffer_append_text(out, "],\n \"functions\": [");
    for (int function = 0; function < HRR_API_COUNT; function++)
        json_function(out, matrix, function);
    hrr_buffer_append_text(out, "]}\n");
}

/* XML cannot hold control characters at all, so they are escaped as for a terminal first. */
static void xml_attribute(struct hrr_buffer *out, const char *name, const char *text)
{
    struct hrr_buffer plain = {0};

    out->failed |= !hrr_buffer_append_escaped(&plain, text, strlen(text));
    hrr_buffer_printf(out, " %s=\"", name);
    for (text = hrr_buffer_text(&plain); *text; text++) {
        if (strchr("<>&\"", *text))
            hrr_buffer_printf(out, "&#%d;", *text);
        else
            hrr_buffer_append_byte(out, (uint8_t)*text);
    }
    hrr_buffer_append_byte(out, '"');
    hrr_buffer_free(&plain);
}

static void xml_case(struct hrr_buffer *out, const char *suite, const char *name,
                     const struct hrr_judgement *judgement)
{
    hrr_buffer_append_text(out, "  <testcase");
    xml_attribute(out, "classname", suite);
    xml_attribute(out, "name", name);
    hrr_buffer_append_text(out, ">");
    if (judgement->verdict != HRR_MATRIX_EXERCISED) {
        hrr_buffer_append_text(out,
                               judgement->verdict == HRR_MATRIX_FAILED ? "<failure" : "<skipped");
        xml_attribute(out, "message", judgement->detail);
        hrr_buffer_append_text(out, "/>");
    }
    hrr_buffer_append_text(out, "</testcase>\n");
}

void hrr_matrix_report_junit(struct hrr_buffer *out, const struct hrr_matrix *matrix)
{
    unsigned tests = HRR_API_COUNT;
    unsigned skipped = 0;

    for (const struct hrr_matrix_fault *fault = matrix->faults; fault; fault = fault->next)
        tests++;
    for (int function = 0; function < HRR_API_COUNT; function++)
        skipped += matrix->judgements[function].verdict == HRR_MATRIX_UNREACHABLE;
    hrr_buffer_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"hrr-matrix %s\" "
        "tests=\"%u\" failures=\"%u\" errors=\"0\" skipped=\"%u\">\n",
        matrix->release->name, tests, matrix->failures, skipped);
    for (int function = 0; function < HRR_API_COUNT; function++)
        xml_case(out, tier_of(function), hrr_functions[function].name,
                 &matrix->judgements[function]);
    for (const struct hrr_matrix_fault *fault = matrix->faults; fault; fault = fault->next)
        xml_case(out, "matrix", fault->subject,
                 &(struct hrr_judgement){HRR_MATRIX_FAILED, NULL, fault->text});
    hrr_buffer_append_text(out, "</testsuite>\n");
}
