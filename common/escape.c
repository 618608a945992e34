#include "common/escape.h"

#include "common/hash.h"

#include <string.h>

#define NOT_UTF8 UINT32_MAX

/* One character of the input, and what stands for it in the output. */
struct piece {
    size_t consumed;
    char text[16];
};

typedef struct piece (*escape_fn)(const char *text, size_t length);

/* Returns the first code point and its length, or NOT_UTF8 and 1. */
static uint32_t decode_utf8(const char *text, size_t length, size_t *consumed)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    size_t count = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
    uint32_t point = bytes[0] & (0x7fU >> count);

    *consumed = 1;
    if (count == 0)
        return point;
    if (count == 1 || count > 4 || count > length)
        return NOT_UTF8;
    for (size_t index = 1; index < count; index++) {
        if ((bytes[index] & 0xc0) != 0x80)
            return NOT_UTF8;
        point = point << 6 | (bytes[index] & 0x3fU);
    }
    if (point < smallest[count] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff))
        return NOT_UTF8;
    *consumed = count;
    return point;
}

static bool is_unsafe(uint32_t point)
{
    bool is_control = point < 0x20 || (point >= 0x7f && point <= 0x9f);
    bool moves_text = (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);

    return is_control || moves_text || point == NOT_UTF8;
}

static struct piece terminal_piece(const char *text, size_t length)
{
    struct piece piece = {0};
    uint32_t point = decode_utf8(text, length, &piece.consumed);

    if (point == '\n' || point == '\t') {
        snprintf(piece.text, sizeof piece.text, "\\%c", point == '\n' ? 'n' : 't');
    } else if (is_unsafe(point)) {
        /* The rest of such a character is not UTF-8, so it is escaped in its turn. */
        snprintf(piece.text, sizeof piece.text, "\\x%02x", (uint8_t)*text);
        piece.consumed = 1;
    } else {
        memcpy(piece.text, text, piece.consumed);
    }
    return piece;
}

static struct piece json_piece(const char *text, size_t length)
{
    struct piece piece = {0};
    uint32_t point = decode_utf8(text, length, &piece.consumed);

    if (point == '"' || point == '\\')
        snprintf(piece.text, sizeof piece.text, "\\%c", *text);
    else if (is_unsafe(point))
        snprintf(piece.text, sizeof piece.text, "\\u%04x", point == NOT_UTF8 ? 0xfffd : point);
    else
        memcpy(piece.text, text, piece.consumed);
    return piece;
}

/* The length of the run at the start of `text` that no escape changes. */
static size_t plain_run(const char *text, size_t length)
{
    size_t run = 0;

    while (run < length && text[run] >= ' ' && text[run] <= '~' && text[run] != '"' &&
           text[run] != '\\')
        run++;
    return run;
}

void hrr_print_escaped(FILE *stream, const char *text)
{
    const char *end = text + strlen(text);

    while (text < end) {
        size_t run = plain_run(text, (size_t)(end - text));

        fwrite(text, 1, run, stream);
        text += run;
        if (text < end) {
            struct piece piece = terminal_piece(text, (size_t)(end - text));

            fputs(piece.text, stream);
            text += piece.consumed;
        }
    }
}

static bool append_pieces(struct hrr_buffer *buffer, const char *text, size_t length,
                          escape_fn escape)
{
    for (size_t done = 0; done < length;) {
        size_t run = plain_run(text + done, length - done);

        hrr_buffer_append(buffer, text + done, run);
        done += run;
        if (done < length) {
            struct piece piece = escape(text + done, length - done);

            hrr_buffer_append_text(buffer, piece.text);
            done += piece.consumed;
        }
    }
    return !buffer->failed;
}

bool hrr_buffer_append_escaped(struct hrr_buffer *buffer, const char *text, size_t length)
{
    return append_pieces(buffer, text, length, terminal_piece);
}

char *hrr_escape_terminal(char *out, size_t size, const char *text)
{
    static const char ellipsis[] = "...";
    const char *end = text + strlen(text);
    size_t used = 0;
    size_t cut = 0;

    out[0] = '\0';
    while (text < end) {
        struct piece piece = terminal_piece(text, (size_t)(end - text));
        size_t length = strlen(piece.text);

        if (used + length >= size) {
            memcpy(out + cut, ellipsis, sizeof ellipsis);
            break;
        }
        memcpy(out + used, piece.text, length + 1);
        used += length;
        text += piece.consumed;
        if (used + sizeof ellipsis <= size)
            cut = used;
    }
    return out;
}

bool hrr_buffer_append_json_string(struct hrr_buffer *buffer, const char *text, size_t length)
{
    hrr_buffer_append_byte(buffer, '"');
    append_pieces(buffer, text, length, json_piece);
    return hrr_buffer_append_byte(buffer, '"');
}

static bool is_safe_in_file_name(char character, bool is_first)
{
    if (character == '.' || character == '-')
        return !is_first;
    return character == '_' || (character >= '0' && character <= '9') ||
           (character >= 'A' && character <= 'Z') || (character >= 'a' && character <= 'z');
}

struct hrr_file_name hrr_escape_file_name(const char *text)
{
    struct hrr_file_name name = {"%"};
    size_t room = sizeof name.text - sizeof "%NN~" - sizeof(struct hrr_hash_text);
    const char *next = text;
    size_t used = 0;

    for (; *next && used < room; next++) {
        if (is_safe_in_file_name(*next, next == text))
            name.text[used++] = *next;
        else
            used += (size_t)snprintf(name.text + used, sizeof "%NN", "%%%02X", (uint8_t)*next);
    }
    if (*next) {
        snprintf(name.text + used, sizeof name.text - used, "~%s",
                 hrr_hash_format(hrr_hash_bytes(text, strlen(text))).text);
    }
    return name;
}
