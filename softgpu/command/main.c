#include "common/cli.h"
#include "common/install_tree.h"
#include "common/log.h"
#include "common/preload.h"
#include "softgpu/config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As a shell's. */
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

static const char help[] =
    "Usage: hrr-softgpu [OPTION...] [--] PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs a HIP program on a software GPU, with no AMD hardware or driver.\n"
    "\n"
    "The program's own ROCm libraries and GPU code run unchanged, and so do the programs that it\n"
    "starts. A kernel that touches memory it does not own stops the program with a report.\n"
    "\n"
    "Options:\n"
    "  --gpus N           how many GPUs, from 1 (the default) to 64\n"
    "  --arch GFX         such as gfx90a (the default), gfx1100, or gfx942:xnack+\n"
    "  --memory SIZE      the memory of each GPU (default 8G)\n"
    "  --compute-units N  the compute units of each GPU (default 4)\n"
    "  --ordered          run each launch on one core, so that even its data races repeat\n"
    "  --shuffle N        run workgroups and waves in the Nth other order\n"
    "  --delay N          wait N microseconds before each launch and copy\n"
    "  --large-bar        let the CPU read and write device memory directly\n"
    "  --inline           run each launch inside the call that submits it\n"
    "  --dump-code DIR    save each loaded code object in DIR\n"
    "  -h, --help         print this help\n"
    "  --version          print the version\n"
    "\n"
    "Example:\n"
    "  hrr-softgpu --gpus 2 ./program\n";

static void list_options(struct option *list)
{
    for (int i = 0; i < HRR_SOFTGPU_OPTION_COUNT; i++) {
        const struct hrr_softgpu_option *option = &hrr_softgpu_options[i];

        list[i] = (struct option){option->name, option->has_value ? required_argument : no_argument,
                                  NULL, i + 1};
    }
}

static bool apply_option(const struct hrr_softgpu_option *option, const char *text,
                         struct hrr_error *error)
{
    struct hrr_softgpu_config config = {0};

    if (!option->parse(&config, text, error))
        return hrr_fail_within(error, "--%s", option->name);
    /* A folder goes by its absolute path, since the program may change its own. */
    if (setenv(option->variable, config.dump_folder[0] ? config.dump_folder : text, 1) != 0)
        return hrr_fail_memory(error);
    return true;
}

static bool prepare_environment(struct hrr_error *error)
{
    struct hrr_softgpu_config config;

    if (!hrr_softgpu_config_load(&config, error))
        return false;
    char *library = hrr_private_path("libhrr-softgpu.so", error);
    bool is_added = library && hrr_preload_add(library, error);
    free(library);
    return is_added;
}

int main(int argc, char **argv)
{
    struct option options[HRR_SOFTGPU_OPTION_COUNT + 1] = {0};
    struct hrr_cli cli = {
        .name = "hrr-softgpu", .help = help, .short_options = "+", .options = options};
    struct hrr_error error;
    int option;

    list_options(options);
    while ((option = hrr_cli_next(&cli, argc, argv)) != HRR_CLI_END) {
        if (option == HRR_CLI_EXIT)
            return cli.status;
        const struct hrr_softgpu_option *given = &hrr_softgpu_options[option - 1];
        if (!apply_option(given, given->has_value ? optarg : "1", &error))
            return hrr_cli_usage_error(&cli, "%s", error.message);
    }
    if (optind == argc)
        return hrr_cli_usage_error(&cli, "no program to run");
    if (!prepare_environment(&error)) {
        hrr_log_error("%s", error.message);
        return HRR_EXIT_USAGE;
    }
    execvp(argv[optind], argv + optind);
    hrr_log_error("cannot run %s: %s", argv[optind], strerror(errno));
    return errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
