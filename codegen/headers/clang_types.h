/* Turning libclang's types into a model's. */
#pragma once

#include "codegen/model/model.h"

#include <clang-c/Index.h>

struct hrr_clang_types {
    struct hrr_header_model *model;
    struct hrr_index names; /* of enums, structs and unions, by their identity to libclang */
};

/* Moves a string into the pool. */
const char *hrr_clang_text(CXString text);

struct hrr_origin hrr_clang_origin(CXSourceLocation location, const char *key);

/* A cursor's children of one kind, as pointers to cursors. */
struct hrr_list hrr_clang_children(CXCursor parent, enum CXCursorKind kind);

/* Lets a typedef name the enum, struct or union that it stands for. These calls come first. */
void hrr_clang_note_typedef(struct hrr_clang_types *types, CXCursor declaration);

/* Also adds every definition that the type reaches to the model. `user` is for refusals. */
const struct hrr_ctype *hrr_clang_convert(struct hrr_clang_types *types, CXType type,
                                          CXCursor user);
