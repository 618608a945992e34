/* hrrgen: read, join, and only then do the task, so that invalid input writes nothing. */
#include "codegen/base/text.h"
#include "codegen/emit/emit.h"
#include "codegen/explain.h"
#include "codegen/gate/compat.h"
#include "codegen/gate/tree.h"
#include "codegen/inputs.h"
#include "codegen/options.h"
#include "common/cli.h"
#include "common/log.h"

#include <inttypes.h>
#include <string.h>

enum {
    EXIT_CURRENT,
    EXIT_DRIFT,
    EXIT_INVALID
};

#define SHELL_SAFE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@"

struct generator_run {
    struct hrr_generator_options options;
    struct hrr_inputs inputs;
    const struct hrr_api *api;
};

static int fail(const struct hrr_error *error)
{
    hrr_log_error("%s", error->message);
    return EXIT_INVALID;
}

static const char *shell_word(const char *text)
{
    struct hrr_buffer word = {0};

    if (!text[strspn(text, SHELL_SAFE)])
        return text;
    for (; *text; text++) {
        if (*text == '\'')
            hrr_buffer_append_text(&word, "'\\'");
        hrr_buffer_append_byte(&word, (uint8_t)*text);
    }
    return hrr_pool_printf("'%s'", hrr_pool_adopt(&word));
}

/* hrrgen with this run's inputs, ready to paste. */
static const char *command(const struct generator_run *run)
{
    const char *words = "hrrgen";

    if (run->options.root)
        words = hrr_pool_printf("%s --root %s", words, shell_word(run->options.root));
    for (size_t i = 0; i < run->options.includes.count; i++)
        words = hrr_pool_printf("%s --hip-include %s", words,
                                shell_word(run->options.includes.items[i]));
    return words;
}

/* Says where a new release's functions came from, since a source that is missing hides some. */
static void report_sources(const struct hrr_sdk_comparison *sdk)
{
    if (sdk->undeclared_slots.count)
        hrr_say("No header declares these, so the dispatch table gave their signatures: %s",
                hrr_text_join(sdk->undeclared_slots, ", "));
    if (!sdk->exports.library)
        hrr_say("There is no libamdhip64.so in %s, so its exports were not checked.", sdk->include);
}

/* Returns whether any headers differ from the nearest model, and have none of their own. */
static bool report_headers(const struct generator_run *run)
{
    bool unmodelled = false;

    for (size_t i = 0; i < run->inputs.comparisons.count; i++) {
        const struct hrr_sdk_comparison *headers = run->inputs.comparisons.items[i];
        const char *what =
            hrr_pool_printf("The headers in %s (HIP %s%s)", headers->include, headers->version,
                            headers->taken ? "" : ", which has no model");

        if (headers->is_added)
            report_sources(headers);
        if (headers->changes.count == 0) {
            if (headers->nearest && (!headers->taken || run->options.task == HRR_TASK_ADD_SDK))
                hrr_say("%s agree with the model of %s.", what, headers->nearest);
            continue;
        }
        hrr_say("%s differ from the model of %s:", what, headers->nearest);
        hrr_say_each(headers->changes);
        if (!headers->taken)
            hrr_say("To take them in, run: %s --add-sdk %s", command(run),
                    shell_word(headers->include));
        unmodelled |= !headers->taken;
    }
    return unmodelled;
}

/* Output made from an edited model would make the edit look right, so only --check goes on. */
static bool report_damage(const struct generator_run *run)
{
    bool damaged = false;

    for (size_t i = 0; i < run->inputs.models.count; i++) {
        const struct hrr_header_model *model = run->inputs.models.items[i];

        if (model->damaged)
            hrr_log_error(HRR_MODEL_FOLDER "/%s.txt has been edited; restore it with git, or make "
                                           "it again with --add-sdk",
                          model->release);
        damaged |= model->damaged;
    }
    return damaged;
}

static bool report_baseline(const struct generator_run *run)
{
    const struct hrr_baseline *baseline = &run->inputs.baseline;
    struct hrr_list changes = hrr_baseline_compare(baseline, run->api);
    const char *text = hrr_baseline_format(run->api);

    if (changes.count)
        hrr_say("The functions differ from " HRR_BASELINE_PATH ":");
    else if (hrr_text_is(hrr_text_squeeze(baseline->text), hrr_text_squeeze(text)) ||
             hrr_tree_check_file(run->inputs.root, HRR_BASELINE_PATH, text))
        return false;
    hrr_say_each(changes);
    hrr_say("To accept that, run: %s --update-baseline", command(run));
    return true;
}

static int generate(const struct generator_run *run)
{
    struct hrr_index outputs = hrr_emit_all(run->api, run->inputs.plan);
    struct hrr_error error;

    if (!hrr_tree_write(run->inputs.root, &outputs, &error))
        return fail(&error);
    report_baseline(run);
    return EXIT_CURRENT;
}

static int check(const struct generator_run *run)
{
    struct hrr_index outputs = hrr_emit_all(run->api, run->inputs.plan);
    bool stale = hrr_tree_check(run->inputs.root, &outputs) > 0;

    if (stale)
        hrr_say("To bring the output up to date, run: %s", command(run));
    return report_baseline(run) || stale ? EXIT_DRIFT : EXIT_CURRENT;
}

static int update_baseline(const struct generator_run *run)
{
    struct hrr_list changes = hrr_baseline_compare(&run->inputs.baseline, run->api);
    struct hrr_error error;

    if (!hrr_tree_write_file(run->inputs.root, HRR_BASELINE_PATH, hrr_baseline_format(run->api),
                             &error))
        return fail(&error);
    hrr_say_each(changes);
    if (changes.count == 0)
        hrr_say("No function was added, removed, reclassified or given a new meaning.");
    return EXIT_CURRENT;
}

static int check_compat(const struct generator_run *run)
{
    const char *revision = run->options.subject;
    struct hrr_buffer schema = {0};
    struct hrr_compat compat;
    struct hrr_error error;

    hrr_emit_schema(&schema, run->api);
    if (!hrr_compat_check(run->inputs.root, revision, hrr_pool_adopt(&schema), &compat, &error))
        return fail(&error);
    if (compat.losses.count == 0) {
        hrr_say("Every function and recorded field of %s keeps its type.", revision);
        return EXIT_CURRENT;
    }
    hrr_say("Archives of %s hold what this revision would not understand:", revision);
    hrr_say_each(compat.losses);
    if (compat.new_version > compat.old_version) {
        hrr_say("The format version has risen from %" PRIu64 " to %" PRIu64 ", which allows that.",
                compat.old_version, compat.new_version);
        return EXIT_CURRENT;
    }
    hrr_say("Keep them (name= keeps a renamed field), or raise HRR_FORMAT_VERSION above %" PRIu64
            ".",
            compat.old_version);
    return EXIT_DRIFT;
}

static int explain(const struct generator_run *run)
{
    const struct hrr_index *functions = &run->api->functions_by_name;
    const struct hrr_api_function *function = hrr_index_get(functions, run->options.subject);

    if (!function) {
        hrr_refuse_missing(&(struct hrr_origin){.file = "hrrgen"}, "function", run->options.subject,
                           functions);
        hrr_refusals_print(stderr);
        return EXIT_INVALID;
    }
    hrr_explain(run->api, function);
    return EXIT_CURRENT;
}

static int summarise(const struct generator_run *run)
{
    hrr_matrix_plan_print_summary(run->inputs.plan, run->api);
    return EXIT_CURRENT;
}

static void read_inputs(struct generator_run *run)
{
    const struct hrr_generator_options *options = &run->options;
    bool wants_headers = options->task == HRR_TASK_GENERATE || options->task == HRR_TASK_CHECK;

    hrr_inputs_load(&run->inputs, options->root ? options->root : hrr_root_find());
    for (size_t i = 0; i < options->includes.count; i++)
        hrr_inputs_refresh(&run->inputs, options->includes.items[i]);
    for (size_t i = 0; i < options->new_sdks.count; i++)
        hrr_inputs_add_sdk(&run->inputs, options->new_sdks.items[i], options->release);
    if (wants_headers && options->includes.count == 0 && hrr_installed_headers())
        hrr_inputs_refresh(&run->inputs, hrr_installed_headers());
}

static int perform(struct generator_run *run)
{
    static int (*const tasks[])(const struct generator_run *) = {
        [HRR_TASK_GENERATE] = generate,         [HRR_TASK_CHECK] = check,
        [HRR_TASK_ADD_SDK] = generate,          [HRR_TASK_UPDATE_BASELINE] = update_baseline,
        [HRR_TASK_CHECK_COMPAT] = check_compat, [HRR_TASK_EXPLAIN] = explain,
        [HRR_TASK_SUMMARY] = summarise,
    };
    bool is_check = run->options.task == HRR_TASK_CHECK;
    bool unmodelled;
    bool damaged;
    int status;

    read_inputs(run);
    unmodelled = report_headers(run);
    fflush(stdout);
    damaged = report_damage(run);
    run->api = hrr_inputs_join(&run->inputs);
    hrr_refusals_print(stderr);
    hrr_draft_print(&run->inputs.draft, &run->inputs.manifest);
    if (!run->api || (damaged && !is_check))
        return EXIT_INVALID;
    status = tasks[run->options.task](run);
    return is_check && (unmodelled || damaged) ? EXIT_DRIFT : status;
}

int main(int argc, char **argv)
{
    struct generator_run run = {0};
    int status;

    if (hrr_generator_options_parse(&run.options, argc, argv, &status))
        status = hrr_cli_finish(perform(&run));
    hrr_pool_release();
    return status;
}
