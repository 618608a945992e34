#include "archive/tool/command.h"
#include "common/array.h"
#include "common/cli.h"
#include "common/log.h"
#include "common/number.h"

#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: hrr-archive COMMAND [OPTION...] ARCHIVE\n"
    "       hrr-archive diff [OPTION...] ARCHIVE ARCHIVE\n"
    "\n"
    "Looks into, compares, packs and repairs archives. It needs no HIP, and runs nothing in them.\n"
    "\n"
    "Commands:\n"
    "  info      what an archive holds, how it ended, and whether it should replay\n"
    "  dump      its calls, one a line\n"
    "  diff      the first call or data where two runs differ; exit status as diff(1)\n"
    "  timeline  a trace that Perfetto opens\n"
    "  extract   its code objects and payloads, as files in a new folder\n"
    "  export    a C program that makes the same calls without hrr, in a new folder\n"
    "  pack      one compressed file, which every command reads in place\n"
    "  repair    finishes a cut-off archive, or all that are under a folder\n"
    "\n"
    "Options:\n"
    "  -o, --output PATH     where timeline (stdout), pack (ARCHIVE.pack) and others write\n"
    "  --json                print JSON, for info and dump\n"
    "  --process PID         only this process\n"
    "  --range FIRST:LAST    only these calls, both ends included, for dump, timeline and extract\n"
    "  --salvage             use what is intact of a damaged archive, with warnings\n"
    "\n"
    "For info:\n"
    "  --verify              also check all values and data for damage\n"
    "\n"
    "For dump:\n"
    "  --function PATTERN    only these functions, such as 'hipMemcpy*'; may be repeated\n"
    "  --kernel PATTERN      only calls that name these kernels; may be repeated\n"
    "  --thread N            only this thread\n"
    "  --nodes               list each graph launch's nodes with their current arguments\n"
    "  --times               show when each call began and how long it took\n"
    "  --payloads            with --json, add the bytes of each call's data, in hexadecimal\n"
    "\n"
    "For diff:\n"
    "  --data                compare only the results that the programs got back\n"
    "  --tolerance TYPE:A:R  with --data, compare f16, bf16, f32 or f64 within A + R * |first|\n"
    "\n"
    "For pack:\n"
    "  --whole-code          keep the code of a library's kernels that were never used\n"
    "\n"
    "Example:\n"
    "  hrr-archive dump --kernel saxpy run.hrr\n";

enum option_name {
    OUTPUT = 'o',
    JSON = 1,
    PROCESS,
    SALVAGE,
    VERIFY,
    FUNCTION,
    KERNEL,
    THREAD,
    RANGE,
    NODES,
    TIMES,
    PAYLOADS,
    DATA,
    TOLERANCE,
    WHOLE_CODE,
};

static const struct option options[] = {
    {"output", required_argument, NULL, OUTPUT},
    {"json", no_argument, NULL, JSON},
    {"process", required_argument, NULL, PROCESS},
    {"salvage", no_argument, NULL, SALVAGE},
    {"verify", no_argument, NULL, VERIFY},
    {"function", required_argument, NULL, FUNCTION},
    {"kernel", required_argument, NULL, KERNEL},
    {"thread", required_argument, NULL, THREAD},
    {"range", required_argument, NULL, RANGE},
    {"nodes", no_argument, NULL, NODES},
    {"times", no_argument, NULL, TIMES},
    {"payloads", no_argument, NULL, PAYLOADS},
    {"data", no_argument, NULL, DATA},
    {"tolerance", required_argument, NULL, TOLERANCE},
    {"whole-code", no_argument, NULL, WHOLE_CODE},
    {0},
};

struct command {
    const char *name;
    hrr_command *run;
    int archives;
    unsigned char options[12]; /* those that it takes */
};

static const struct command commands[] = {
    {"info", hrr_run_info, 1, {JSON, PROCESS, SALVAGE, VERIFY}},
    {"dump",
     hrr_run_dump,
     1,
     {JSON, PROCESS, SALVAGE, FUNCTION, KERNEL, THREAD, RANGE, NODES, TIMES, PAYLOADS}},
    {"diff", hrr_run_diff, 2, {DATA, TOLERANCE}},
    {"timeline", hrr_run_timeline, 1, {OUTPUT, PROCESS, SALVAGE, RANGE}},
    {"extract", hrr_run_extract, 1, {OUTPUT, PROCESS, SALVAGE, RANGE}},
    {"export", hrr_run_export, 1, {OUTPUT, PROCESS}},
    {"pack", hrr_run_pack, 1, {OUTPUT, SALVAGE, WHOLE_CODE}},
    {"repair", hrr_run_repair, 1, {0}},
};

struct invocation {
    struct hrr_cli cli;
    struct hrr_request request;
    bool given[UINT8_MAX + 1];
};

static bool parse_range(char *text, struct hrr_request *request, struct hrr_error *error)
{
    char *separator = strpbrk(text, ":-");
    const char *last = separator ? separator + 1 : text;

    request->first_index = 0;
    request->last_index = HRR_ANY;
    if (separator)
        *separator = '\0';
    if (((*text || !separator) &&
         !hrr_number_parse(text, 0, INT64_MAX, &request->first_index, error)) ||
        (*last && !hrr_number_parse(last, 0, INT64_MAX, &request->last_index, error)))
        return false;
    return request->first_index <= request->last_index ||
           hrr_fail(error, HRR_ERROR_INVALID, "it ends before it begins");
}

static bool take_value(int option, struct hrr_request *request, struct hrr_error *error)
{
    switch (option) {
    case OUTPUT:
        request->output = strcmp(optarg, "-") == 0 ? NULL : optarg;
        return *optarg || hrr_fail(error, HRR_ERROR_INVALID, "the path is empty");
    case PROCESS:
        return hrr_number_parse(optarg, 0, UINT32_MAX, &request->pid, error);
    case THREAD:
        return hrr_number_parse(optarg, 0, UINT32_MAX, &request->thread, error);
    case FUNCTION:
        request->functions.items[request->functions.count++] = optarg;
        return true;
    case KERNEL:
        request->kernels.items[request->kernels.count++] = optarg;
        return true;
    case RANGE:
        return parse_range(optarg, request, error);
    case TOLERANCE:
        return hrr_tolerance_parse(optarg, &request->tolerance, error);
    default:
        return true;
    }
}

static const char *name_of(int option)
{
    const struct option *known = options;

    while (known->val != option)
        known++;
    return known->name;
}

static bool makes_folder(const struct command *command)
{
    return command->run == hrr_run_extract || command->run == hrr_run_export;
}

/* Returns NULL, with the status set, once it has said what is wrong. */
static const struct command *choose_command(struct invocation *invocation, int count, char **words)
{
    const struct command *command = NULL;
    struct hrr_cli *cli = &invocation->cli;
    const bool *given = invocation->given;

    for (size_t i = 0; count > 0 && i < HRR_COUNT(commands); i++) {
        if (strcmp(commands[i].name, words[0]) == 0)
            command = &commands[i];
    }
    if (count == 0)
        hrr_cli_usage_error(cli, "name a command, such as info, and an archive");
    else if (!command)
        hrr_cli_usage_error(cli, "there is no command '%s'", words[0]);
    else if (count != 1 + command->archives)
        hrr_cli_usage_error(cli, "%s takes %s", command->name,
                            command->archives == 1 ? "one archive" : "two archives");
    else if (given[PAYLOADS] && !given[JSON])
        hrr_cli_usage_error(cli, "--payloads needs --json; extract writes payloads as files");
    else if (given[TOLERANCE] && !given[DATA])
        hrr_cli_usage_error(cli, "--tolerance needs --data");
    else if (makes_folder(command) && !given[OUTPUT])
        hrr_cli_usage_error(cli, "%s needs a folder to make: -o FOLDER", command->name);
    else if (given[OUTPUT] && !invocation->request.output &&
             (makes_folder(command) || command->run == hrr_run_pack))
        hrr_cli_usage_error(cli, "%s cannot write to standard output; give -o a path",
                            command->name);
    else
        return command;
    return NULL;
}

static bool takes(const struct command *command, int option)
{
    return memchr(command->options, option, sizeof command->options) != NULL;
}

static bool would_salvage_help(const struct command *command, const struct hrr_request *request,
                               const struct hrr_error *error)
{
    struct hrr_archive *archive;

    if (error->code != HRR_ERROR_INVALID || request->salvage || !takes(command, SALVAGE))
        return false;
    archive = hrr_archive_open(request->path, HRR_OPEN_SALVAGE, NULL);
    hrr_archive_close(archive);
    return archive != NULL;
}

static int run(struct invocation *invocation, int count, char **words)
{
    const struct command *command = choose_command(invocation, count, words);
    struct hrr_request *request = &invocation->request;
    const bool *given = invocation->given;
    struct hrr_error error = {0};
    int status;

    if (!command)
        return HRR_EXIT_USAGE;
    for (const struct option *option = options; option->name; option++) {
        if (given[option->val] && !takes(command, option->val))
            return hrr_cli_usage_error(&invocation->cli, "%s does not take --%s", command->name,
                                       option->name);
    }
    request->path = words[1];
    request->other_path = words[command->archives];
    request->json = given[JSON];
    request->salvage = given[SALVAGE];
    request->verify = given[VERIFY];
    request->nodes = given[NODES];
    request->times = given[TIMES];
    request->payloads = given[PAYLOADS];
    request->data = given[DATA];
    request->whole_code = given[WHOLE_CODE];
    status = command->run(request, &error);
    if (status != HRR_EXIT_TROUBLE)
        return status;
    /* Only stdout has failed, which hrr_cli_finish() judges. */
    if (error.code == HRR_ERROR_NONE)
        return 0;
    fflush(stdout);
    hrr_log_error("%s", error.message);
    if (would_salvage_help(command, request, &error))
        hrr_log_info("info, dump, timeline and extract can use what is intact, with --salvage");
    return status;
}

static int parse_and_run(struct invocation *invocation, int argc, char **argv)
{
    struct hrr_error error;
    int option;

    while ((option = hrr_cli_next(&invocation->cli, argc, argv)) != HRR_CLI_END) {
        if (option == HRR_CLI_EXIT)
            return invocation->cli.status;
        if (!take_value(option, &invocation->request, &error))
            return hrr_cli_usage_error(&invocation->cli, "--%s: %s", name_of(option),
                                       error.message);
        invocation->given[option] = true;
    }
    return hrr_cli_finish(run(invocation, argc - optind, argv + optind));
}

int main(int argc, char **argv)
{
    const char **patterns = calloc(2 * (size_t)argc + 1, sizeof *patterns);
    struct invocation invocation = {
        .cli = {.name = "hrr-archive", .help = help, .short_options = "o:", .options = options},
        .request = {.pid = HRR_ANY, .thread = HRR_ANY, .last_index = HRR_ANY},
    };
    int status;

    hrr_cli_survive_file_limit();
    if (!patterns) {
        hrr_log_error("out of memory");
        return HRR_EXIT_TROUBLE;
    }
    invocation.request.functions.items = patterns;
    invocation.request.kernels.items = patterns + argc;
    status = parse_and_run(&invocation, argc, argv);
    free(patterns);
    return status;
}
