/* Keeps untrusted text as text, on a terminal, in JSON and in file names. */
#pragma once

#include "common/buffer.h"

#include <stdio.h>

/*
 * For terminals. Control characters, marks that reorder text and bytes that are not UTF-8 become
 * \n, \t or \xNN. Escaping twice changes nothing more.
 */
void hrr_print_escaped(FILE *stream, const char *text);
bool hrr_buffer_append_escaped(struct hrr_buffer *buffer, const char *text, size_t length);

/* Fills and returns `out`, of at least 4 bytes. Text that does not fit ends in "...". */
char *hrr_escape_terminal(char *out, size_t size, const char *text);

/* A JSON string with its quotes. Each byte that is not UTF-8 becomes U+FFFD. */
bool hrr_buffer_append_json_string(struct hrr_buffer *buffer, const char *text, size_t length);

/* Short enough to take a prefix and a suffix within NAME_MAX. */
struct hrr_file_name {
    char text[200];
};

/*
 * One path component that is never empty, hidden, ".." or an option. Different texts give
 * different names: unsafe bytes become %NN, and a long text ends in its hash.
 */
struct hrr_file_name hrr_escape_file_name(const char *text);
