/* Names and small text files. */
#pragma once

#include "codegen/base/pool.h"

#define HRR_INPUT_LIMIT ((size_t)16 << 20)

bool hrr_text_is(const char *text, const char *other);
bool hrr_text_starts(const char *text, const char *prefix);
bool hrr_text_ends(const char *text, const char *suffix);

/* Whether any of its lines holds a match of an extended regular expression. */
bool hrr_text_matches(const char *text, const char *pattern);

/* Whether it may stand in C as a name. */
bool hrr_text_is_identifier(const char *text);

const char *hrr_text_upper(const char *text);

/* The runs of letters in a name, in small letters. A capital after a small one starts a new run. */
struct hrr_list hrr_text_words(const char *name);

/* Without the blanks and line ends around it. */
const char *hrr_text_trim(const char *text);

/* With one space for each run of blanks and line ends between its words. */
const char *hrr_text_squeeze(const char *text);

/* As a C string literal; "NULL" for NULL. */
const char *hrr_text_literal(const char *text);

const char *hrr_text_join(struct hrr_list pieces, const char *separator);

/* Prints a line, with anything that a terminal would act on escaped. */
void hrr_say(const char *format, ...) HRR_PRINTF(1, 2);

/* The same for each of `lines`, indented. */
void hrr_say_each(struct hrr_list lines);

/* A file's text with no BOM and with plain line ends. NULL on failure. */
const char *hrr_text_read(const char *path, struct hrr_error *error);

/* The names of what a folder holds, but for hidden ones, in order. Empty if there is no folder. */
struct hrr_list hrr_folder_names(const char *path);
