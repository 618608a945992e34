#include "playback/options.h"

#include "common/array.h"
#include "common/cli.h"
#include "common/number.h"
#include "common/tolerance.h"
#include "model/api/lookup.h"

#include "playback/view_request.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: hrr-replay [OPTION...] ARCHIVE\n"
    "\n"
    "Makes a recorded program's HIP calls again, and checks that the results are the same.\n"
    "\n"
    "Replaying runs the archive's GPU code. The exit status is 0 for reproduced or unchecked,\n"
    "1 for diverged or faulted, 2 for an error, 3 for refused, 4 for inconclusive, and 124 for\n"
    "timed_out.\n"
    "\n"
    "Options:\n"
    "  --process PID               replay only this recorded process\n"
    "  --tolerance TYPE:ATOL:RTOL  compare data as f16, bf16, f32 or f64 numbers\n"
    "  --continue-on-error         go on after a call that is refused or fails\n"
    "  --stub-callbacks            replay callbacks, host nodes and user objects as empty ones\n"
    "  --stop-at INDEX             stop once this call is over\n"
    "  --json                      print the summary as JSON\n"
    "  --verbose                   print each call as it is made\n"
    "  --progress-seconds S        print a line of progress this often\n"
    "\n"
    "Choosing the GPU and the runtime:\n"
    "  --softgpu                   use the software GPU, as a machine with no GPU does\n"
    "  --gpu                       insist on a real GPU\n"
    "  --devices N,...             the GPUs that stand in for those that the program used\n"
    "  --runtime LIB               the libamdhip64 to replay on\n"
    "  --loader LD_SO              the dynamic loader that this runtime needs\n"
    "  --library-path DIRS         where that loader looks for libraries\n"
    "  --no-placement              give memory new addresses, and rewrite pointers to it\n"
    "\n"
    "Finding a fault or a hang:\n"
    "  --check-memory              check each access against the program's allocations\n"
    "  --sync-after-launch         wait after each launch, to pin a fault to it\n"
    "  --sync-after-event          wait for the device after every call\n"
    "  --sync-watchdog-ms N        end the replay if one call takes this long\n"
    "  --max-wall-seconds S        end the replay after this long\n"
    "  --trace-kernels             print each launch\n"
    "\n"
    "Finding a wrong result:\n"
    "  --check-races               find accesses that no barrier, stream, event or wait orders\n"
    "  --check-uninitialized       find uses of device memory or LDS that nothing wrote\n"
    "  --find-nan[=TYPE]           name the first launch that makes a NaN; a GPU needs the TYPE\n"
    "  --compare OTHER             name the first launch whose outputs differ in archive OTHER\n"
    "  --hash-launches             print a hash of what each launch changed\n"
    "  --print INDEX:ARG:TYPE[:N]  show what a launch's pointer argument holds, before and after\n"
    "  --save INDEX:ARG:TYPE[:N]   write that as .npy files, into the folder that -o names\n"
    "  --drop FUNCTION             leave this function's calls out, to see whether they matter\n"
    "\n"
    "Cutting an archive down:\n"
    "  --trim FIRST:LAST           keep only these calls; either index may be left out\n"
    "  --isolate LAUNCH            keep one launch: INDEX[:NODE], KERNEL, KERNEL#N or last\n"
    "  --reduce                    keep only the calls and bytes that its failure needs\n"
    "  -o, --output PATH           the new archive, or the folder for --save\n"
    "\n"
    "Tuning a kernel:\n"
    "  --timing                    print the time that each kernel took\n"
    "  --kernel-filter TEXT        time and trace only kernels whose names hold this text\n"
    "  --repeat N                  run each launch N times, restoring its memory\n"
    "  --replace-kernel NAME=FILE  take a kernel from another code object; may be repeated\n"
    "\n"
    "Without replaying:\n"
    "  --info                      describe the archive, as hrr-archive info does\n"
    "  --events                    with --info, list its calls, as hrr-archive dump does\n"
    "  --repair                    finish a cut-off archive, as hrr-archive repair does\n"
    "\n"
    "Example:\n"
    "  hrr-replay --check-memory run.hrr\n";

enum value_kind {
    VALUE_SWITCH,
    VALUE_TEXT,
    VALUE_OPTIONAL_TEXT,
    VALUE_LIST,
    VALUE_INDEX, /* from 0 */
    VALUE_COUNT, /* from 1 */
    VALUE_SECONDS,
    VALUE_RANGE,
    VALUE_LAUNCH,
};

enum purpose {
    SETS_UP, /* only these hold in a quiet pass */
    SHOWS,
    EXAMINES,
    ALTERS,
    CUTS,
};

struct row {
    const char *name;
    enum value_kind kind;
    size_t offset;
    enum purpose purpose;
};

#define FIELD(name) offsetof(struct hrr_replay_options, name)

static const struct row rows[] = {
    {"process", VALUE_COUNT, FIELD(process), SETS_UP},
    {"runtime", VALUE_TEXT, FIELD(runtime), SETS_UP},
    {"loader", VALUE_TEXT, FIELD(loader), SETS_UP},
    {"library-path", VALUE_TEXT, FIELD(library_path), SETS_UP},
    {"softgpu", VALUE_SWITCH, FIELD(softgpu), SETS_UP},
    {"gpu", VALUE_SWITCH, FIELD(gpu), SETS_UP},
    {"devices", VALUE_TEXT, FIELD(devices), SETS_UP},
    {"no-placement", VALUE_SWITCH, FIELD(no_placement), SETS_UP},
    {"tolerance", VALUE_TEXT, FIELD(tolerance), SETS_UP},
    {"continue-on-error", VALUE_SWITCH, FIELD(continue_on_error), SETS_UP},
    {"stub-callbacks", VALUE_SWITCH, FIELD(stub_callbacks), SETS_UP},
    {"replace-kernel", VALUE_LIST, FIELD(replace_kernel), ALTERS},
    {"drop", VALUE_LIST, FIELD(drop), ALTERS},
    {"stop-at", VALUE_INDEX, FIELD(stop_at), SETS_UP},
    {"sync-watchdog-ms", VALUE_COUNT, FIELD(sync_watchdog_ms), SETS_UP},
    {"max-wall-seconds", VALUE_SECONDS, FIELD(max_wall_seconds), SETS_UP},
    {"progress-seconds", VALUE_SECONDS, FIELD(progress_seconds), SHOWS},
    {"verbose", VALUE_SWITCH, FIELD(verbose), SHOWS},
    {"json", VALUE_SWITCH, FIELD(json), SHOWS},
    {"check-memory", VALUE_SWITCH, FIELD(check_memory), EXAMINES},
    {"check-races", VALUE_SWITCH, FIELD(check_races), EXAMINES},
    {"check-uninitialized", VALUE_SWITCH, FIELD(check_uninitialized), EXAMINES},
    {"find-nan", VALUE_OPTIONAL_TEXT, FIELD(find_nan), EXAMINES},
    {"compare", VALUE_TEXT, FIELD(compare), SETS_UP},
    {"sync-after-launch", VALUE_SWITCH, FIELD(sync_after_launch), EXAMINES},
    {"sync-after-event", VALUE_SWITCH, FIELD(sync_after_event), EXAMINES},
    {"hash-launches", VALUE_SWITCH, FIELD(hash_launches), EXAMINES},
    {"trace-kernels", VALUE_SWITCH, FIELD(trace_kernels), EXAMINES},
    {"timing", VALUE_SWITCH, FIELD(timing), EXAMINES},
    {"kernel-filter", VALUE_TEXT, FIELD(kernel_filter), EXAMINES},
    {"repeat", VALUE_COUNT, FIELD(repeat), EXAMINES},
    {"print", VALUE_LIST, FIELD(print), EXAMINES},
    {"save", VALUE_LIST, FIELD(save), EXAMINES},
    {"trim", VALUE_RANGE, FIELD(trim), CUTS},
    {"isolate", VALUE_LAUNCH, FIELD(isolate), CUTS},
    {"reduce", VALUE_SWITCH, FIELD(reduce), CUTS},
    {"output", VALUE_TEXT, FIELD(output), CUTS},
    {"info", VALUE_SWITCH, FIELD(info), SHOWS},
    {"events", VALUE_SWITCH, FIELD(events), SHOWS},
    {"repair", VALUE_SWITCH, FIELD(repair), SHOWS},
};

/* What getopt returns for the first row: above every letter. */
enum {
    FIRST_ROW = UCHAR_MAX + 1
};

static bool parse_seconds(const char *text, double *seconds, struct hrr_error *error)
{
    char *rest = NULL;

    *seconds = strtod(text, &rest);
    if (*rest == '\0' && *seconds > 0 && *seconds <= 1e9)
        return true;
    return hrr_fail(error, HRR_ERROR_INVALID, "'%s' is not a positive number of seconds", text);
}

static bool parse_position(const char *text, struct hrr_position *position, struct hrr_error *error)
{
    const char *colon = strchrnul(text, ':');
    char index[32];

    snprintf(index, sizeof index, "%.*s", (int)(colon - text), text);
    position->node = HRR_NO_NODE;
    if (!hrr_number_parse(index, 0, INT64_MAX, &position->index, error))
        return false;
    return *colon == '\0' || hrr_number_parse(colon + 1, 1, INT64_MAX, &position->node, error);
}

static bool parse_range(const char *text, struct hrr_call_range *range, struct hrr_error *error)
{
    const char *colon = strchr(text, ':');
    char first[32];

    if (!colon)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "'%s' is not FIRST:LAST, two indexes as hrr-archive dump shows them", text);
    snprintf(first, sizeof first, "%.*s", (int)(colon - text), text);
    *range = (struct hrr_call_range){0, HRR_NO_CALL};
    return (!*first || hrr_number_parse(first, 0, INT64_MAX, &range->first, error)) &&
           (!colon[1] || hrr_number_parse(colon + 1, 0, INT64_MAX, &range->last, error)) &&
           (range->first <= range->last ||
            hrr_fail(error, HRR_ERROR_INVALID, "'%s' ends before it begins", text));
}

static bool parse_launch(const char *text, struct hrr_launch_choice *choice,
                         struct hrr_error *error)
{
    const char *sign = strrchr(text, '#');
    /* A lambda's name has that sign in it too. */
    bool has_number = sign && sign[1 + strspn(sign + 1, "-0123456789")] == '\0';

    *choice = (struct hrr_launch_choice){.by = HRR_CHOOSE_KERNEL};
    if (strchr("-0123456789", *text)) {
        choice->by = HRR_CHOOSE_POSITION;
        return parse_position(text, &choice->position, error);
    }
    if (strcmp(text, "last") == 0)
        choice->by = HRR_CHOOSE_LAST;
    snprintf(choice->kernel, sizeof choice->kernel, "%.*s",
             (int)(has_number ? (size_t)(sign - text) : strlen(text)), text);
    return !has_number || hrr_number_parse(sign + 1, 0, INT64_MAX, &choice->number, error);
}

static bool append(struct hrr_option_list *list, const char *text, struct hrr_error *error)
{
    const char **items = reallocarray((void *)list->items, list->count + 1, sizeof *items);

    if (!items)
        return hrr_fail_memory(error);
    items[list->count++] = text;
    list->items = items;
    return true;
}

static bool keep_if_lasting(struct hrr_replay_options *options, const struct row *row,
                            const char *text, struct hrr_error *error)
{
    char *word;

    if (row->purpose == CUTS || row->offset == FIELD(process) || row->offset == FIELD(stop_at))
        return true;
    if (asprintf(&word, "--%s%s%s", row->name, text ? "=" : "", text ? text : "") < 0)
        return hrr_fail_memory(error);
    if (append(&options->lasting, word, error))
        return true;
    free(word);
    return false;
}

static bool store(struct hrr_replay_options *options, const struct row *row, const char *text,
                  struct hrr_error *error)
{
    void *field = (char *)options + row->offset;

    options->examines |= row->purpose == EXAMINES || row->purpose == CUTS;
    options->alters |= row->purpose == ALTERS;
    if (!keep_if_lasting(options, row, text, error))
        return false;
    switch (row->kind) {
    case VALUE_SWITCH:
        *(bool *)field = true;
        break;
    case VALUE_TEXT:
    case VALUE_OPTIONAL_TEXT:
        *(const char **)field = text ? text : "";
        break;
    case VALUE_LIST:
        return append(field, text, error);
    case VALUE_INDEX:
        return hrr_number_parse(text, 0, INT64_MAX, field, error);
    case VALUE_COUNT:
        return hrr_number_parse(text, 1, UINT32_MAX, field, error);
    case VALUE_SECONDS:
        return parse_seconds(text, field, error);
    case VALUE_RANGE:
        options->trims = true;
        return parse_range(text, field, error);
    case VALUE_LAUNCH:
        return parse_launch(text, field, error);
    }
    return true;
}

/* What is wrong with the options taken together, or NULL. */
static const char *find_conflict(const struct hrr_replay_options *options)
{
    int cuts = options->trims + options->reduce + (options->isolate.by != HRR_CHOOSE_NONE);

    if (cuts > 1)
        return "give only one of --trim, --isolate and --reduce";
    if (cuts && (!options->output || !*options->output))
        return "this option needs -o, to name the archive that it writes";
    if (options->save.count > 0 && (cuts || !options->output))
        return "--save needs a -o of its own, to name the folder for its files";
    if (!cuts && options->save.count == 0 && options->output)
        return "-o only goes with --trim, --isolate, --reduce or --save";
    if (cuts && options->alters)
        return "--trim, --isolate and --reduce keep the recorded kernels and calls: use "
               "--replace-kernel and --drop on the new archive";
    if (cuts && options->stop_at != HRR_OPTION_UNSET)
        return "--stop-at does not go with --trim, --isolate or --reduce: --trim :LAST ends an "
               "archive there";
    if (options->compare &&
        (options->output || options->print.count > 0 || options->stop_at != HRR_OPTION_UNSET))
        return "--compare does not go with an option that names a call of one recording";
    if (options->events && !options->info)
        return "--events only goes with --info";
    if (options->info && options->repair)
        return "give --info or --repair, not both";
    if (options->library_path && !options->loader)
        return "--library-path only goes with --loader";
    return NULL;
}

struct hrr_replacement_request hrr_replacement_request(const char *text)
{
    const char *sign = strchrnul(text, '=');
    struct hrr_replacement_request request = {.path = *sign ? sign + 1 : sign};

    snprintf(request.name, sizeof request.name, "%.*s", (int)(sign - text), text);
    return request;
}

static bool check_views(const struct hrr_option_list *views, struct hrr_error *error)
{
    struct hrr_view_request request;

    for (size_t i = 0; i < views->count; i++) {
        if (!hrr_view_request_parse(views->items[i], &request, error))
            return false;
    }
    return true;
}

static int check(const struct hrr_cli *cli, const struct hrr_replay_options *options)
{
    const char *conflict = find_conflict(options);
    struct hrr_tolerance tolerance;
    struct hrr_error error;

    if (conflict)
        return hrr_cli_usage_error(cli, "%s", conflict);
    if (options->tolerance && !hrr_tolerance_parse(options->tolerance, &tolerance, &error))
        return hrr_cli_usage_error(cli, "--tolerance: %s", error.message);
    for (size_t i = 0; i < options->replace_kernel.count; i++) {
        const char *text = options->replace_kernel.items[i];
        struct hrr_replacement_request request = hrr_replacement_request(text);

        if (!*request.name || !*request.path)
            return hrr_cli_usage_error(cli, "--replace-kernel takes NAME=FILE, not '%s'", text);
    }
    if (options->find_nan && *options->find_nan &&
        !hrr_element_parse(options->find_nan, &tolerance.type))
        return hrr_cli_usage_error(cli, "--find-nan: '%s' is not f16, bf16, f32 or f64",
                                   options->find_nan);
    if (!check_views(&options->print, &error))
        return hrr_cli_usage_error(cli, "--print: %s", error.message);
    if (!check_views(&options->save, &error))
        return hrr_cli_usage_error(cli, "--save: %s", error.message);
    for (size_t i = 0; i < options->drop.count; i++) {
        if (hrr_function_find(options->drop.items[i]) < 0)
            return hrr_cli_usage_error(cli, "--drop: '%s' is not a HIP function",
                                       options->drop.items[i]);
    }
    return EXIT_SUCCESS;
}

static void list_for_getopt(struct option *list)
{
    for (size_t i = 0; i < HRR_COUNT(rows); i++) {
        int argument = rows[i].kind == VALUE_SWITCH          ? no_argument
                       : rows[i].kind == VALUE_OPTIONAL_TEXT ? optional_argument
                                                             : required_argument;

        list[i] = (struct option){rows[i].name, argument, NULL, FIRST_ROW + (int)i};
    }
}

bool hrr_replay_options_parse(struct hrr_replay_options *options, int argc, char **argv,
                              bool is_quiet, int *status)
{
    struct option list[HRR_COUNT(rows) + 1] = {0};
    struct hrr_cli cli = {
        .name = "hrr-replay", .help = help, .short_options = "o:", .options = list};
    struct hrr_error error;
    int option;

    *options = (struct hrr_replay_options){
        .process = HRR_OPTION_UNSET,
        .stop_at = HRR_OPTION_UNSET,
        .sync_watchdog_ms = HRR_OPTION_UNSET,
        .repeat = HRR_OPTION_UNSET,
    };
    list_for_getopt(list);
    while ((option = hrr_cli_next(&cli, argc, argv)) != HRR_CLI_END) {
        if (option == HRR_CLI_EXIT) {
            *status = cli.status;
            return false;
        }
        if (is_quiet && (option == 'o' || rows[option - FIRST_ROW].purpose != SETS_UP))
            continue;
        if (option == 'o') {
            options->output = optarg;
        } else if (!store(options, &rows[option - FIRST_ROW], optarg, &error)) {
            *status =
                hrr_cli_usage_error(&cli, "--%s: %s", rows[option - FIRST_ROW].name, error.message);
            return false;
        }
    }
    /* Even a quiet pass must know the other archive of --compare. */
    options->examines |= options->compare && !is_quiet;
    options->archive = argv[optind];
    if (optind == argc)
        *status = hrr_cli_usage_error(&cli, "name the archive to replay");
    else if (optind + 1 < argc)
        *status = hrr_cli_usage_error(&cli, "give one archive, not also '%s'", argv[optind + 1]);
    else
        *status = check(&cli, options);
    return *status == EXIT_SUCCESS;
}

void hrr_replay_options_for_other(struct hrr_replay_options *options)
{
    options->archive = options->compare;
    options->replace_kernel.count = 0;
    options->drop.count = 0;
    options->alters = false;
}

bool hrr_options_as_on_hardware(void)
{
    const char *setting = getenv("HRR_FOLLOW_POINTERS");

    return setting && strcmp(setting, "1") == 0;
}

void hrr_replay_options_free(struct hrr_replay_options *options)
{
    free((void *)options->replace_kernel.items);
    free((void *)options->drop.items);
    free((void *)options->print.items);
    free((void *)options->save.items);
    for (size_t i = 0; i < options->lasting.count; i++)
        free((void *)options->lasting.items[i]);
    free((void *)options->lasting.items);
}
