#include "runtime/caveat.h"

#include "archive/writer.h"
#include "common/log.h"
#include "common/string_map.h"
#include "runtime/lock.h"
#include "runtime/session.h"

#include <stdarg.h>
#include <stdio.h>

static struct hrr_lock lock = HRR_LOCK_INIT;
static struct hrr_string_map given;
static bool any_blind;
static bool parent_was_blind;

static void give(const char *kind, const char *text, bool blind)
{
    struct hrr_encoder note = {0};

    hrr_put_string(hrr_put_key(&note, "kind"), kind);
    hrr_put_string(hrr_put_key(&note, "text"), text);
    hrr_put_unsigned(hrr_put_key(&note, "blind"), blind);
    hrr_writer_note(hrr_capture_writer(), "caveat", &note);
    hrr_log_warning("%s", text);
}

HRR_PRINTF(3, 0)
static void give_once(const char *kind, bool blind, const char *format, va_list arguments)
{
    char key[1024];
    size_t prefix = (size_t)snprintf(key, sizeof key, "%.64s ", kind);

    if (!hrr_session_open())
        return;
    vsnprintf(key + prefix, sizeof key - prefix, format, arguments);
    hrr_lock(&lock);
    any_blind |= blind;
    if (!hrr_string_map_find(&given, key)) {
        if (hrr_string_map_insert(&given, key))
            give(kind, key + prefix, blind);
        else
            hrr_capture_out_of_memory();
    }
    hrr_unlock(&lock);
}

void hrr_capture_caveat(const char *kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    give_once(kind, false, format, arguments);
    va_end(arguments);
}

void hrr_capture_blind_spot(const char *kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    give_once(kind, true, format, arguments);
    va_end(arguments);
}

void hrr_caveat_unreplayable(const char *api, const char *reason)
{
    if (hrr_session_open() && hrr_writer_unreplayable(hrr_capture_writer(), api, reason))
        hrr_log_warning("%s is recorded, but cannot be replayed: %s", api, reason);
}

void hrr_caveat_inherit(void)
{
    if (parent_was_blind)
        hrr_capture_blind_spot("inherited",
                               "this process was forked from one whose calls were not all "
                               "recorded, so its own may not be: see that process's warning");
}

void hrr_caveat_after_fork(void)
{
    hrr_lock_reset(&lock);
    parent_was_blind = any_blind;
    /* Not freed: another thread may have been changing it. */
    given = (struct hrr_string_map){0};
}
