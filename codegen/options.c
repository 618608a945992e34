#include "codegen/options.h"

#include "common/cli.h"

static const char help[] =
    "Usage: hrrgen [OPTION...]\n"
    "\n"
    "Generates hrr's capture and replay code from the HIP headers and the manifest.\n"
    "\n"
    "With no task it brings generated/ up to date. It exits with 0 if all is well, 1 if a check\n"
    "fails, and 2 if it cannot do the task. Invalid input makes it write nothing.\n"
    "\n"
    "Tasks:\n"
    "  --check              write nothing, and show how the checked-in files have drifted\n"
    "  --add-sdk DIR        add the model of the release in DIR, and print what changed; may be\n"
    "                       repeated\n"
    "  --update-baseline    accept each function's present class and meaning\n"
    "  --check-compat REV   check that the archives of a git revision keep their meaning\n"
    "  --explain FUNCTION   print its signatures, class and annotations, with their sources\n"
    "  --summary            count the functions by tier and class\n"
    "\n"
    "Options:\n"
    "  --root DIR           the project (default: the present folder, or one above it)\n"
    "  --hip-include DIR    headers to refresh a model from; may be repeated (default: those in\n"
    "                       $HIP_PATH, $ROCM_PATH, /opt/rocm or /usr)\n"
    "  --release NAME       with --add-sdk, the release's name, if the SDK does not give it\n"
    "  -h, --help           print this help\n"
    "  --version            print the version\n"
    "\n"
    "Example:\n"
    "  hrrgen --add-sdk /opt/rocm && hrrgen --update-baseline\n";

/* A task's option has the task's own number. */
enum {
    OPTION_ROOT = HRR_TASK_SUMMARY + 1,
    OPTION_HIP_INCLUDE,
    OPTION_RELEASE,
};

#define FIRST_VALUE 256

static const struct option table[] = {
    {"check", no_argument, NULL, FIRST_VALUE + HRR_TASK_CHECK},
    {"add-sdk", required_argument, NULL, FIRST_VALUE + HRR_TASK_ADD_SDK},
    {"update-baseline", no_argument, NULL, FIRST_VALUE + HRR_TASK_UPDATE_BASELINE},
    {"check-compat", required_argument, NULL, FIRST_VALUE + HRR_TASK_CHECK_COMPAT},
    {"explain", required_argument, NULL, FIRST_VALUE + HRR_TASK_EXPLAIN},
    {"summary", no_argument, NULL, FIRST_VALUE + HRR_TASK_SUMMARY},
    {"root", required_argument, NULL, FIRST_VALUE + OPTION_ROOT},
    {"hip-include", required_argument, NULL, FIRST_VALUE + OPTION_HIP_INCLUDE},
    {"release", required_argument, NULL, FIRST_VALUE + OPTION_RELEASE},
    {0},
};

/* What is wrong with the option, or NULL. */
static const char *take(struct hrr_generator_options *options, int option)
{
    if (optarg && !*optarg)
        return "an option's value is empty";
    if (option == HRR_TASK_ADD_SDK)
        hrr_list_add(&options->new_sdks, optarg);
    if (option == OPTION_ROOT) {
        options->root = optarg;
    } else if (option == OPTION_HIP_INCLUDE) {
        hrr_list_add(&options->includes, optarg);
    } else if (option == OPTION_RELEASE) {
        options->release = optarg;
    } else if (options->task == HRR_TASK_GENERATE ||
               (option == HRR_TASK_ADD_SDK && options->task == HRR_TASK_ADD_SDK)) {
        options->task = (enum hrr_task)option;
        options->subject = optarg;
    } else {
        return "give one task at a time";
    }
    return NULL;
}

bool hrr_generator_options_parse(struct hrr_generator_options *options, int argc, char **argv,
                                 int *status)
{
    struct hrr_cli cli = {.name = "hrrgen", .help = help, .short_options = "", .options = table};
    const char *fault = NULL;
    int option;

    *options = (struct hrr_generator_options){0};
    while (!fault && (option = hrr_cli_next(&cli, argc, argv)) != HRR_CLI_END) {
        if (option == HRR_CLI_EXIT) {
            *status = cli.status;
            return false;
        }
        fault = take(options, option - FIRST_VALUE);
    }
    if (!fault && optind < argc)
        fault = hrr_pool_printf("unexpected argument '%s'", argv[optind]);
    if (!fault && options->release && options->new_sdks.count != 1)
        fault = "--release goes with one --add-sdk";
    if (fault)
        *status = hrr_cli_usage_error(&cli, "%s", fault);
    return !fault;
}
