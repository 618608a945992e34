#include "common/cli.h"

#include "common/log.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_OPTIONS = 64,
    OPTION_HELP = 'h',
    OPTION_ABBREVIATED = INT_MAX - 1,
    OPTION_VERSION = INT_MAX
};

/* The last word that getopt took may be the option's value. */
static const char *word_of_last_option(char **argv)
{
    return argv[optind - (optarg && optarg == argv[optind - 1] ? 2 : 1)];
}

/* getopt takes any unique prefix, which a script could come to need and a new option would break.
 */
static bool is_abbreviated(const char *name, char **argv)
{
    return strcspn(word_of_last_option(argv) + strlen("--"), "=") < strlen(name);
}

static int next_option(const struct hrr_cli *cli, int argc, char **argv)
{
    struct option options[MAX_OPTIONS] = {
        {"help", no_argument, NULL, OPTION_HELP},
        {"version", no_argument, NULL, OPTION_VERSION},
    };
    const char *own = cli->short_options ? cli->short_options : "";
    bool in_order = own[0] == '+';
    char letters[2 * MAX_OPTIONS];
    size_t count = 2;
    int index = -1;
    int found;

    for (const struct option *option = cli->options;
         option && option->name && count < MAX_OPTIONS - 1; option++)
        options[count++] = *option;
    /* The colon silences getopt, which would print the user's text unescaped. */
    snprintf(letters, sizeof letters, "%s:h%s", in_order ? "+" : "", own + in_order);
    found = getopt_long(argc, argv, letters, options, &index);
    if (index < 0 || !options[index].name || !is_abbreviated(options[index].name, argv))
        return found;
    hrr_cli_usage_error(cli, "unknown option '%s'; did you mean '--%s'?", word_of_last_option(argv),
                        options[index].name);
    return OPTION_ABBREVIATED;
}

static int report_bad_option(const struct hrr_cli *cli, const char *word, bool word_is_done)
{
    /* Inside a group such as -xy, getopt has not yet moved on, and `word` is the one before. */
    if (!word_is_done || strncmp(word, "--", 2) != 0)
        return hrr_cli_usage_error(cli, "unknown option '-%c'", optopt);
    if (optopt)
        return hrr_cli_usage_error(cli, "option '%.*s' takes no value", (int)strcspn(word, "="),
                                   word);
    return hrr_cli_usage_error(cli, "unknown option '%s'", word);
}

int hrr_cli_next(struct hrr_cli *cli, int argc, char **argv)
{
    int first_word = optind;
    int option;

    hrr_log_set_program(cli->name);
    option = next_option(cli, argc, argv);
    switch (option) {
    case OPTION_HELP:
        fputs(cli->help, stdout);
        cli->status = hrr_cli_finish(EXIT_SUCCESS);
        return HRR_CLI_EXIT;
    case OPTION_VERSION:
        printf("%s %s\n", cli->name, HRR_VERSION);
        cli->status = hrr_cli_finish(EXIT_SUCCESS);
        return HRR_CLI_EXIT;
    case OPTION_ABBREVIATED:
        cli->status = HRR_EXIT_USAGE;
        return HRR_CLI_EXIT;
    case ':':
        cli->status = hrr_cli_usage_error(cli, "option '%s' needs a value", argv[optind - 1]);
        return HRR_CLI_EXIT;
    case '?':
        cli->status = report_bad_option(cli, argv[optind - 1], optind != first_word);
        return HRR_CLI_EXIT;
    default:
        return option;
    }
}

int hrr_cli_usage_error(const struct hrr_cli *cli, const char *format, ...)
{
    char text[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    hrr_log_set_program(cli->name);
    hrr_log_error("%s (see '%s --help')", text, cli->name);
    return HRR_EXIT_USAGE;
}

/* Asked of the pipe itself, since the errno of an earlier failed write is long gone. */
static bool reader_has_gone(void)
{
    struct pollfd output = {.fd = STDOUT_FILENO};

    return poll(&output, 1, 0) == 1 && (output.revents & (POLLERR | POLLHUP));
}

int hrr_cli_finish(int status)
{
    bool flushed = fflush(stdout) == 0;
    int cause = errno;

    if ((flushed && !ferror(stdout)) || reader_has_gone())
        return status;
    hrr_log_error("cannot write to standard output%s%s", flushed ? "" : ": ",
                  flushed ? "" : strerror(cause));
    return HRR_EXIT_USAGE;
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

void hrr_cli_survive_file_limit(void)
{
    signal(SIGXFSZ, do_nothing);
}

bool hrr_cli_use_colour(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");

    return isatty(fileno(stream)) && !(no_colour && *no_colour) && terminal &&
           strcmp(terminal, "dumb") != 0;
}
