#include "codegen/base/text.h"

#include "common/escape.h"
#include "common/file.h"

#include <ctype.h>
#include <dirent.h>
#include <regex.h>
#include <string.h>

#define LETTERS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BLANKS " \t\n"

bool hrr_text_is(const char *text, const char *other)
{
    return text && other && strcmp(text, other) == 0;
}

bool hrr_text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool hrr_text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text);

    return length >= strlen(suffix) && hrr_text_is(text + length - strlen(suffix), suffix);
}

bool hrr_text_matches(const char *text, const char *pattern)
{
    regex_t expression;
    bool matches;

    if (regcomp(&expression, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return false;
    matches = regexec(&expression, text, 0, NULL, 0) == 0;
    regfree(&expression);
    return matches;
}

bool hrr_text_is_identifier(const char *text)
{
    return strspn(text, LETTERS) > 0 && text[strspn(text, LETTERS "0123456789")] == '\0';
}

const char *hrr_text_upper(const char *text)
{
    char *upper = hrr_pool_copy(text);

    for (char *letter = upper; *letter; letter++) {
        if (*letter >= 'a' && *letter <= 'z')
            *letter = (char)(*letter - 'a' + 'A');
    }
    return upper;
}

struct hrr_list hrr_text_words(const char *name)
{
    struct hrr_buffer spaced = {0};
    int previous = 0;

    for (const unsigned char *letter = (const unsigned char *)name; *letter; letter++) {
        if (isupper(*letter) && islower(previous))
            hrr_buffer_append_byte(&spaced, ' ');
        hrr_buffer_append_byte(&spaced, isalpha(*letter) ? (uint8_t)tolower(*letter) : ' ');
        previous = *letter;
    }
    return hrr_list_split(hrr_pool_adopt(&spaced), ' ');
}

const char *hrr_text_trim(const char *text)
{
    size_t length;

    text += strspn(text, BLANKS);
    length = strlen(text);
    while (length > 0 && strchr(BLANKS, text[length - 1]))
        length--;
    return hrr_pool_slice(text, length);
}

const char *hrr_text_squeeze(const char *text)
{
    char *spaced = hrr_pool_copy(text);

    for (char *blank = strpbrk(spaced, BLANKS); blank; blank = strpbrk(blank + 1, BLANKS))
        *blank = ' ';
    return hrr_text_join(hrr_list_split(spaced, ' '), " ");
}

const char *hrr_text_literal(const char *text)
{
    struct hrr_buffer literal = {0};

    if (!text)
        return "NULL";
    hrr_buffer_append_byte(&literal, '"');
    for (const uint8_t *byte = (const uint8_t *)text; *byte; byte++) {
        /* A question mark could start a trigraph. */
        if (strchr("\"\\?", *byte))
            hrr_buffer_printf(&literal, "\\%c", *byte);
        else if (*byte < ' ' || *byte > '~')
            hrr_buffer_printf(&literal, "\\%03o", *byte);
        else
            hrr_buffer_append_byte(&literal, *byte);
    }
    hrr_buffer_append_byte(&literal, '"');
    return hrr_pool_adopt(&literal);
}

const char *hrr_text_join(struct hrr_list pieces, const char *separator)
{
    struct hrr_buffer text = {0};

    for (size_t i = 0; i < pieces.count; i++) {
        hrr_buffer_append_text(&text, i ? separator : "");
        hrr_buffer_append_text(&text, pieces.items[i]);
    }
    return hrr_pool_adopt(&text);
}

void hrr_say(const char *format, ...)
{
    struct hrr_buffer line = {0};
    va_list arguments;

    va_start(arguments, format);
    hrr_buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    hrr_print_escaped(stdout, hrr_pool_adopt(&line));
    putchar('\n');
}

void hrr_say_each(struct hrr_list lines)
{
    for (size_t i = 0; i < lines.count; i++)
        hrr_say("  %s", (const char *)lines.items[i]);
}

const char *hrr_text_read(const char *path, struct hrr_error *error)
{
    static const char bom[] = "\xef\xbb\xbf";
    struct hrr_buffer content = {0};
    bool read = hrr_file_read(path, HRR_INPUT_LIMIT, &content, error);
    size_t size = content.size;
    char *text = hrr_pool_adopt(&content);
    char *end = text;

    if (!read)
        return NULL;
    if (strlen(text) != size) {
        hrr_fail(error, HRR_ERROR_INVALID, "it holds a NUL byte, so it is not UTF-8 text");
        return NULL;
    }
    for (size_t i = hrr_text_starts(text, bom) ? strlen(bom) : 0; i < size; i++) {
        if (text[i] != '\r' || text[i + 1] != '\n')
            *end++ = text[i];
    }
    *end = '\0';
    return text;
}

struct hrr_list hrr_folder_names(const char *path)
{
    struct hrr_index names = {0};
    DIR *folder = opendir(path);
    const struct dirent *entry;

    while (folder && (entry = readdir(folder))) {
        if (entry->d_name[0] != '.')
            hrr_index_put(&names, entry->d_name, NULL);
    }
    if (folder)
        closedir(folder);
    return hrr_index_names(&names);
}
