#include "common/log.h"

#include "common/escape.h"
#include "common/file.h"
#include "common/hash.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LEVEL_UNREAD = -1,
    /* Below PIPE_BUF, so that lines of several processes never mix. */
    LINE_SIZE = 2048,
    REMEMBERED_WARNINGS = 1024,
};

static const struct {
    const char *name;
    const char *label;
} levels[] = {
    [HRR_LOG_OFF] = {"off", ""},
    [HRR_LOG_ERROR] = {"error", "error: "},
    [HRR_LOG_WARNING] = {"warning", "warning: "},
    [HRR_LOG_INFO] = {"info", ""},
    [HRR_LOG_DEBUG] = {"debug", "debug: "},
};

static const char *_Atomic program = "hrr";
static atomic_int threshold = LEVEL_UNREAD;
static _Atomic uint64_t given_warnings[REMEMBERED_WARNINGS];

static void write_without_sigpipe(const char *line, size_t length)
{
    const struct timespec at_once = {0};
    sigset_t sigpipe;
    sigset_t mask;
    sigset_t pending;

    sigemptyset(&sigpipe);
    sigaddset(&sigpipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &sigpipe, &mask);
    sigpending(&pending);
    if (!hrr_write_all(STDERR_FILENO, line, length) && errno == EPIPE &&
        !sigismember(&pending, SIGPIPE))
        sigtimedwait(&sigpipe, NULL, &at_once);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static void write_line(enum hrr_log_level level, const char *text)
{
    char line[LINE_SIZE];
    size_t length = (size_t)snprintf(line, sizeof line, "%.64s: %s", program, levels[level].label);

    length += strlen(hrr_escape_terminal(line + length, sizeof line - length, text));
    line[length++] = '\n';
    write_without_sigpipe(line, length);
}

static int level_named(const char *name)
{
    for (int level = HRR_LOG_OFF; level <= HRR_LOG_DEBUG; level++) {
        if (strcmp(name, levels[level].name) == 0)
            return level;
    }
    return LEVEL_UNREAD;
}

static void read_threshold(void)
{
    const char *name = secure_getenv("HRR_LOG");
    int level = name && *name ? level_named(name) : HRR_LOG_INFO;
    int unread = LEVEL_UNREAD;
    int saved_errno = errno;

    if (level != LEVEL_UNREAD)
        atomic_compare_exchange_strong(&threshold, &unread, level);
    else if (atomic_compare_exchange_strong(&threshold, &unread, HRR_LOG_INFO))
        write_line(HRR_LOG_WARNING, "HRR_LOG must be off, error, warning, info or debug");
    errno = saved_errno;
}

void hrr_log_set_program(const char *name)
{
    program = name;
}

void hrr_log_set_level(enum hrr_log_level level)
{
    threshold = (int)level;
}

static bool log_enabled(enum hrr_log_level level)
{
    if (threshold == LEVEL_UNREAD)
        read_threshold();
    return (int)level <= threshold;
}

void hrr_log(enum hrr_log_level level, const char *format, ...)
{
    int saved_errno = errno;
    char text[LINE_SIZE];
    va_list arguments;

    if (!log_enabled(level))
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    write_line(level, text);
    errno = saved_errno;
}

/* With the table full every further text counts as new: better twice than never. */
static bool remember_warning(const char *text)
{
    uint64_t mark = hrr_hash_bytes(text, strlen(text)).low | 1;

    for (size_t step = 0; step < REMEMBERED_WARNINGS; step++) {
        size_t slot = ((mark >> 1) + step) % REMEMBERED_WARNINGS;
        uint64_t found = 0;

        if (atomic_compare_exchange_strong(&given_warnings[slot], &found, mark))
            return true;
        if (found == mark)
            return false;
    }
    return true;
}

bool hrr_warn_once(const char *format, ...)
{
    int saved_errno = errno;
    char text[LINE_SIZE];
    va_list arguments;
    bool is_new;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    is_new = remember_warning(text);
    if (is_new && log_enabled(HRR_LOG_WARNING))
        write_line(HRR_LOG_WARNING, text);
    errno = saved_errno;
    return is_new;
}
