#include "common/demangle/demangle.h"

#include "common/hash.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#define LONGEST_WHOLE_NAME 100
#define SHORTENED_START 80

struct sink {
    struct hrr_demangled *name;
    size_t length;
    jmp_buf full;
};

/* Returns false once the name is full. */
static bool append(struct sink *sink, const char *piece, size_t length)
{
    char *text = sink->name->text;
    size_t room = sizeof sink->name->text - sizeof "..." - sink->length;
    size_t taken = length < room ? length : room;

    memcpy(text + sink->length, piece, taken);
    sink->length += taken;
    text[sink->length] = '\0';
    if (taken < length)
        memcpy(text + sink->length, "...", sizeof "...");
    return taken == length;
}

/* A short name can expand to terabytes. The demangler allocates nothing, so it may be left. */
static void take_piece(const char *piece, size_t length, void *context)
{
    struct sink *sink = context;

    if (!append(sink, piece, length))
        longjmp(sink->full, 1);
}

static void demangle_into(struct hrr_demangled *name, const char *mangled, int options)
{
    struct sink sink = {.name = name};

    if (setjmp(sink.full) != 0)
        return;
    if (cplus_demangle_v3_callback(mangled, options, take_piece, &sink))
        return;
    sink.length = 0;
    append(&sink, mangled, strlen(mangled));
}

struct hrr_demangled hrr_demangle(const char *mangled)
{
    struct hrr_demangled name = {""};

    demangle_into(&name, mangled, DMGL_NO_OPTS);
    return name;
}

struct hrr_demangled hrr_demangle_signature(const char *mangled)
{
    struct hrr_demangled name = {""};

    demangle_into(&name, mangled, DMGL_PARAMS | DMGL_ANSI);
    return name;
}

struct hrr_demangled hrr_name_shorten(const char *name)
{
    struct hrr_demangled shown;

    if (strlen(name) <= LONGEST_WHOLE_NAME)
        snprintf(shown.text, sizeof shown.text, "%s", name);
    else
        snprintf(shown.text, sizeof shown.text, "%.*s...#%.8s", SHORTENED_START, name,
                 hrr_hash_format(hrr_hash_bytes(name, strlen(name))).text);
    return shown;
}

bool hrr_demangle_matches(const char *mangled, const char *typed)
{
    return strcmp(mangled, typed) == 0 || strcmp(hrr_demangle(mangled).text, typed) == 0 ||
           strcmp(hrr_demangle_signature(mangled).text, typed) == 0 ||
           strcmp(hrr_demangle_short(mangled).text, typed) == 0;
}
