/*
 * What every command does alike.
 *
 *     struct hrr_cli cli = {.name = "hrr-x", .help = help, .short_options = "o:",
 *                           .options = options};
 *
 *     while ((option = hrr_cli_next(&cli, argc, argv)) != HRR_CLI_END) {
 *         if (option == HRR_CLI_EXIT)
 *             return cli.status;
 *         ...
 *     }
 *     return hrr_cli_finish(run(argv + optind));
 *
 * The manual page and the shell completion are made from `help`, so it has one shape: "Usage:"
 * lines, a blank line, a sentence that says what the command does, then paragraphs and lists.
 * A list has a heading that ends in a colon ("Options:", "Commands:", "Example:"), and indented
 * rows with two spaces or more between a term and its meaning.
 */
#pragma once

#include "common/error.h"

#include <getopt.h>
#include <stdio.h>

#define HRR_EXIT_USAGE 2

enum {
    HRR_CLI_END = -1,  /* the operands start at argv[optind] */
    HRR_CLI_EXIT = -2, /* help, the version or an error was printed: exit with `status` */
};

struct hrr_cli {
    const char *name;
    const char *help;
    /* As for getopt, without -h. A leading '+' ends the options at the first operand. */
    const char *short_options;
    /* As for getopt_long, without --help and --version. At most 61; each `val` is above 0. */
    const struct option *options;
    int status;
};

/* The next option's `val`, with its value in `optarg`. Also gives log lines the command's name. */
int hrr_cli_next(struct hrr_cli *cli, int argc, char **argv);

/* Reports bad usage and points to --help. Returns HRR_EXIT_USAGE. */
int hrr_cli_usage_error(const struct hrr_cli *cli, const char *format, ...) HRR_PRINTF(2, 3);

/*
 * Flushes stdout, and returns the exit status: `status`, or 2 with a message if results were
 * lost. A reader that has gone, as `head` does, is no error.
 */
int hrr_cli_finish(int status);

/* Whether `stream` is a terminal that takes colour, and NO_COLOR is not set. */
bool hrr_cli_use_colour(FILE *stream);

/* Makes a write past `ulimit -f` fail with EFBIG. A program that this one runs does not inherit
 * that. */
void hrr_cli_survive_file_limit(void);
