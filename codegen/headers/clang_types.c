#include "codegen/headers/clang_types.h"

#include "codegen/base/text.h"

const char *hrr_clang_text(CXString text)
{
    const char *bytes = clang_getCString(text);
    const char *copy = hrr_pool_copy(bytes ? bytes : "");

    clang_disposeString(text);
    return copy;
}

struct hrr_origin hrr_clang_origin(CXSourceLocation location, const char *key)
{
    struct hrr_origin origin = {.key = key};
    CXFile file;

    clang_getExpansionLocation(location, &file, &origin.line, NULL, NULL);
    origin.file = file ? hrr_clang_text(clang_getFileName(file)) : "libclang";
    return origin;
}

static void add_cursor(struct hrr_list *cursors, CXCursor cursor)
{
    CXCursor *copy = HRR_NEW(CXCursor);

    *copy = cursor;
    hrr_list_add(cursors, copy);
}

struct child_search {
    enum CXCursorKind kind;
    struct hrr_list found;
};

static enum CXChildVisitResult visit_child(CXCursor child, CXCursor parent, CXClientData data)
{
    struct child_search *search = data;

    (void)parent;
    if (child.kind == search->kind)
        add_cursor(&search->found, child);
    return CXChildVisit_Continue;
}

struct hrr_list hrr_clang_children(CXCursor parent, enum CXCursorKind kind)
{
    struct child_search search = {.kind = kind};

    clang_visitChildren(parent, visit_child, &search);
    return search.found;
}

static const char *name_of(CXCursor cursor)
{
    return hrr_clang_text(clang_getCursorSpelling(cursor));
}

/* Unnamed members of one struct can share a USR, so the place tells them apart. */
static const char *identity_of(CXCursor declaration)
{
    CXCursor first = clang_getCanonicalCursor(declaration);
    unsigned offset;

    clang_getExpansionLocation(clang_getCursorLocation(first), NULL, NULL, NULL, &offset);
    return hrr_pool_printf("%s %u", hrr_clang_text(clang_getCursorUSR(first)), offset);
}

static CXType without_keyword(CXType type)
{
    return type.kind == CXType_Elaborated ? clang_Type_getNamedType(type) : type;
}

void hrr_clang_note_typedef(struct hrr_clang_types *types, CXCursor declaration)
{
    CXType written = clang_getTypedefDeclUnderlyingType(declaration);
    CXType type = without_keyword(written);
    const char *identity;
    const char *name;
    CXCursor tag;

    if ((type.kind != CXType_Record && type.kind != CXType_Enum) ||
        clang_isConstQualifiedType(written))
        return;
    tag = clang_getTypeDeclaration(type);
    identity = identity_of(tag);
    name = name_of(declaration);
    if (!hrr_index_get(&types->names, identity) || hrr_text_is(name, name_of(tag)))
        hrr_index_put(&types->names, identity, name);
}

static struct hrr_definition *define(struct hrr_clang_types *types, enum hrr_definition_kind kind,
                                     const char *name, CXCursor declaration)
{
    struct hrr_definition *definition = HRR_NEW(struct hrr_definition);

    definition->kind = kind;
    definition->name = name;
    definition->origin = hrr_clang_origin(clang_getCursorLocation(declaration), name);
    hrr_index_put(&types->model->types, name, definition);
    return definition;
}

static void add_enumerators(struct hrr_definition *definition, CXCursor declaration)
{
    struct hrr_list cursors = hrr_clang_children(declaration, CXCursor_EnumConstantDecl);

    for (size_t i = 0; i < cursors.count; i++) {
        const CXCursor *cursor = cursors.items[i];
        struct hrr_member *member = HRR_NEW(struct hrr_member);

        member->name = name_of(*cursor);
        member->value = clang_getEnumConstantDeclValue(*cursor);
        hrr_list_add(&definition->members, member);
    }
}

static enum CXVisitorResult visit_field(CXCursor field, CXClientData fields)
{
    add_cursor(fields, field);
    return CXVisit_Continue;
}

static CXType innermost(CXType type)
{
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Pointer)
        return innermost(clang_getPointeeType(type));
    return type.kind == CXType_ConstantArray ? innermost(clang_getArrayElementType(type)) : type;
}

static void add_fields(struct hrr_clang_types *types, struct hrr_definition *parent, CXType record)
{
    struct hrr_list cursors = {0};
    unsigned unnamed = 0;

    clang_Type_visitFields(record, visit_field, &cursors);
    for (size_t i = 0; i < cursors.count; i++) {
        CXCursor cursor = *(CXCursor *)cursors.items[i];
        CXCursor tag = clang_getTypeDeclaration(innermost(clang_getCursorType(cursor)));
        struct hrr_member *member = HRR_NEW(struct hrr_member);

        member->name = name_of(cursor);
        member->is_bit_field = clang_Cursor_isBitField(cursor);
        if (!*member->name && member->is_bit_field)
            continue;
        if (!*member->name) {
            member->name = tag.kind == CXCursor_UnionDecl ? "union" : "struct";
            if (++unnamed > 1)
                member->name = hrr_pool_printf("%s#%u", member->name, unnamed);
        }
        if (clang_Cursor_isAnonymous(tag) && !hrr_index_get(&types->names, identity_of(tag)))
            hrr_index_put(&types->names, identity_of(tag),
                          hrr_pool_printf("%s.%s", parent->name, member->name));
        member->value = clang_Cursor_getOffsetOfField(cursor) / 8;
        member->type = hrr_clang_convert(types, clang_getCursorType(cursor), cursor);
        hrr_list_add(&parent->members, member);
    }
}

static const char *convert_tagged(struct hrr_clang_types *types, CXType type)
{
    CXCursor declaration = clang_getTypeDeclaration(type);
    const char *name = hrr_index_get(&types->names, identity_of(declaration));
    long long size = clang_Type_getSizeOf(type);
    struct hrr_definition *definition;

    if (!name)
        name = name_of(declaration);
    if (hrr_index_get(&types->model->types, name))
        return name;
    definition = define(types, HRR_DEFINITION_INCOMPLETE, name, declaration);
    if (size < 0)
        return name;
    definition->size = (uint32_t)size;
    if (type.kind == CXType_Enum) {
        definition->kind = HRR_DEFINITION_ENUM;
        add_enumerators(definition, declaration);
    } else {
        definition->kind =
            declaration.kind == CXCursor_UnionDecl ? HRR_DEFINITION_UNION : HRR_DEFINITION_STRUCT;
        add_fields(types, definition, type);
    }
    return name;
}

static struct hrr_ctype *convert(struct hrr_clang_types *types, CXType type, CXCursor user);

static struct hrr_ctype *convert_typedef(struct hrr_clang_types *types, CXType type, CXCursor user)
{
    CXCursor declaration = clang_getTypeDeclaration(type);
    const char *name = name_of(declaration);
    const struct hrr_ctype *meaning;

    if (hrr_builtin_find(name) || hrr_index_get(&types->model->types, name))
        return hrr_ctype_named(name);
    /* The C library's typedefs differ from machine to machine, and a model must not. */
    if (hrr_text_starts(name, "__") && innermost(type).kind != CXType_Record)
        return convert(types, clang_getCanonicalType(type), user);
    meaning =
        hrr_clang_convert(types, clang_getTypedefDeclUnderlyingType(declaration), declaration);
    if (!hrr_text_is(meaning->name, name))
        define(types, HRR_DEFINITION_TYPEDEF, name, declaration)->type = meaning;
    return hrr_ctype_named(name);
}

static const char *builtin_name(enum CXTypeKind kind)
{
    static const char *const names[] = {
        [CXType_Void] = "void",        [CXType_Bool] = "bool",
        [CXType_Char_S] = "char",      [CXType_Char_U] = "char",
        [CXType_SChar] = "int8_t",     [CXType_UChar] = "uint8_t",
        [CXType_Short] = "int16_t",    [CXType_UShort] = "uint16_t",
        [CXType_Int] = "int",          [CXType_UInt] = "unsigned int",
        [CXType_Long] = "int64_t",     [CXType_ULong] = "uint64_t",
        [CXType_LongLong] = "int64_t", [CXType_ULongLong] = "uint64_t",
        [CXType_Float] = "float",      [CXType_Double] = "double",
    };

    return kind <= CXType_Double ? names[kind] : NULL;
}

static struct hrr_ctype *convert(struct hrr_clang_types *types, CXType type, CXCursor user)
{
    struct hrr_origin origin;

    type = without_keyword(type);
    switch (type.kind) {
    case CXType_Pointer:
    case CXType_LValueReference:
        return hrr_ctype_pointer(hrr_clang_convert(types, clang_getPointeeType(type), user));
    case CXType_ConstantArray:
        return hrr_ctype_array(hrr_clang_convert(types, clang_getArrayElementType(type), user),
                               (uint32_t)clang_getArraySize(type));
    case CXType_IncompleteArray:
        return hrr_ctype_array(hrr_clang_convert(types, clang_getArrayElementType(type), user), 0);
    case CXType_Typedef:
        return convert_typedef(types, type, user);
    case CXType_Record:
    case CXType_Enum:
        return hrr_ctype_named(convert_tagged(types, type));
    case CXType_FunctionProto:
        return hrr_ctype_named("function");
    default:
        break;
    }
    if (builtin_name(type.kind))
        return hrr_ctype_named(builtin_name(type.kind));
    if (clang_getCanonicalType(type).kind != type.kind)
        return convert(types, clang_getCanonicalType(type), user);
    origin = hrr_clang_origin(clang_getCursorLocation(user), name_of(user));
    hrr_refuse(&origin, "a model cannot hold the type '%s'",
               hrr_clang_text(clang_getTypeSpelling(type)));
    return hrr_ctype_named("void");
}

const struct hrr_ctype *hrr_clang_convert(struct hrr_clang_types *types, CXType type, CXCursor user)
{
    struct hrr_ctype *converted = convert(types, type, user);

    converted->is_const = converted->kind != HRR_CTYPE_ARRAY && clang_isConstQualifiedType(type);
    return converted;
}
