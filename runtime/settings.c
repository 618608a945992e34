#include "runtime/settings.h"

#include "archive/writer.h"
#include "common/log.h"
#include "runtime/job.h"
#include "runtime/options.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

static struct hrr_settings settings;

/* Copies, since some programs write their title over the environment. */
static char path[PATH_MAX];
static char ranks[1024];

/* Shells replace getenv and setenv with their own, which do not work before their main. */
static char **find_entry(const char *name)
{
    size_t length = strlen(name);

    for (char **entry = environ; entry && *entry; entry++) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return entry;
    }
    return NULL;
}

static const char *value_of(const char *name)
{
    char **entry = find_entry(name);
    const char *value = entry ? *entry + strlen(name) + 1 : "";

    return *value ? value : NULL;
}

static bool copy_text(char *to, size_t size, const char *text, struct hrr_error *error)
{
    return (size_t)snprintf(to, size, "%s", text) < size ||
           hrr_fail(error, HRR_ERROR_LIMIT, "it is too long");
}

/* Turns the user's variable into ours, which also tells our children which run they belong to. */
static bool adopt_output(const char *output, struct hrr_error *error)
{
    static char entry[PATH_MAX + 64];
    char folder[PATH_MAX] = "";
    char **inherited = find_entry(HRR_ENV_PRELOADED);
    bool relative = output[0] != '/';

    if (relative && !getcwd(folder, sizeof folder))
        return hrr_fail_errno(error, "cannot name the current folder");
    if ((size_t)snprintf(entry, sizeof entry, HRR_ENV_PRELOADED "=%" PRIx64 ":%s%s%s",
                         hrr_unique_id(), folder, relative ? "/" : "", output) >= sizeof entry)
        return hrr_fail(error, HRR_ERROR_LIMIT, "it is too long");
    *find_entry(HRR_ENV_OUTPUT) = entry;
    if (inherited)
        *inherited = entry;
    return true;
}

static bool parse_recording(const char *text, struct hrr_error *error)
{
    char *end = NULL;

    settings.run = strtoull(text, &end, 16);
    if (end[0] != ':' || end[1] != '/')
        return hrr_fail(error, HRR_ERROR_INVALID, "only hrr may set it");
    return copy_text(path, sizeof path, end + 1, error);
}

static bool parse_max_size(const char *text, struct hrr_error *error)
{
    return hrr_max_size_parse(text, &settings.max_size, error);
}

static bool parse_watch_limit(const char *text, struct hrr_error *error)
{
    return hrr_max_size_parse(text, &settings.watch_limit, error);
}

static bool parse_ranks(const char *text, struct hrr_error *error)
{
    settings.ranks = ranks;
    return hrr_ranks_check(text, error) && copy_text(ranks, sizeof ranks, text, error);
}

static bool parse_fill(const char *text, struct hrr_error *error)
{
    settings.has_fill = hrr_fill_parse(text, &settings.fill, error);
    return settings.has_fill;
}

static bool parse_from(const char *text, struct hrr_error *error)
{
    return hrr_moment_parse(text, &settings.from, error);
}

static bool parse_until(const char *text, struct hrr_error *error)
{
    return hrr_moment_parse(text, &settings.until, error);
}

static bool parse_keep_last(const char *text, struct hrr_error *error)
{
    return hrr_keep_last_parse(text, &settings.keep_last, error);
}

static bool take(const char *name, bool (*parse)(const char *, struct hrr_error *))
{
    const char *text = value_of(name);
    struct hrr_error error;

    if (!text || parse(text, &error))
        return true;
    hrr_log_error("nothing is recorded, because of %s: %s", name, error.message);
    return false;
}

static bool is_on(const char *name)
{
    const char *text = value_of(name);

    return text && strcmp(text, "0") != 0;
}

static void read_settings(void)
{
    int saved_errno = errno;

    /* In a setuid process, the environment belongs to someone with fewer rights. */
    if (getauxval(AT_SECURE))
        return;
    settings.folder_exists = value_of(HRR_ENV_RECORDING) != NULL;
    settings.keep_debug_info = is_on(HRR_ENV_KEEP_DEBUG_INFO);
    settings.watch_all = is_on(HRR_ENV_WATCH_ALL);
    if (take(HRR_ENV_OUTPUT, adopt_output) &&
        take(settings.folder_exists ? HRR_ENV_RECORDING : HRR_ENV_PRELOADED, parse_recording) &&
        path[0] && take(HRR_ENV_MAX_SIZE, parse_max_size) && take(HRR_ENV_RANKS, parse_ranks) &&
        take(HRR_ENV_FILL, parse_fill) && take(HRR_ENV_FROM, parse_from) &&
        take(HRR_ENV_UNTIL, parse_until) && take(HRR_ENV_KEEP_LAST, parse_keep_last) &&
        take(HRR_ENV_WATCH_LIMIT, parse_watch_limit))
        settings.path = path;
    errno = saved_errno;
}

const struct hrr_settings *hrr_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_settings);
    return &settings;
}
