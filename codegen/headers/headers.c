#include "codegen/headers/headers.h"

#include "codegen/base/text.h"
#include "codegen/headers/clang_types.h"
#include "common/array.h"

#include <string.h>
#include <unistd.h>

#define MAIN_HEADER "hip/hip_runtime_api.h"
#define VERSION_ENUM "hrr_version"
#define SLOT_SUFFIX "_fn"

/* Such as "const char* hipGetErrorName(", at the start of a line. */
#define DECLARATION                                                                                \
    "^(extern \"C\" )?(const )?[A-Za-z_][A-Za-z0-9_]*[ *]+hip[A-Z][A-Za-z0-9_]* ?\\("

/* These are read first, and in this order. An SDK need have only the first. */
static const char *const first_headers[] = {
    MAIN_HEADER,     "hip/hip_version.h",    "hip/hip_runtime.h",
    "hip/hip_ext.h", "hip/hip_deprecated.h", "hip/hip_gl_interop.h",
};

/* Every header in these folders that declares a function with C linkage follows. */
static const char *const folders[] = {"hip", "hip/amd_detail"};

/* It is not self-contained, so it comes last. */
#define DISPATCH_HEADER "hip/amd_detail/hip_api_trace.hpp"

struct survey {
    struct hrr_clang_types types;
    struct hrr_index declarations; /* cursors, by function name */
    struct hrr_list slots;         /* cursors of the dispatch tables' fields */
};

static bool holds(const char *folder, const char *file)
{
    return access(hrr_pool_printf("%s/%s", folder, file), F_OK) == 0;
}

const char *hrr_headers_find(const char *path)
{
    static const char *const places[] = {"", "/include", "/usr/include"};

    for (size_t i = 0; i < HRR_COUNT(places); i++) {
        const char *folder = hrr_pool_printf("%s%s", path, places[i]);

        if (holds(folder, MAIN_HEADER))
            return folder;
    }
    return NULL;
}

static void add_declaring_headers(struct hrr_list *headers, const char *include, const char *folder)
{
    struct hrr_list names = hrr_folder_names(hrr_pool_printf("%s/%s", include, folder));

    for (size_t i = 0; i < names.count; i++) {
        const char *header = hrr_pool_printf("%s/%s", folder, (const char *)names.items[i]);
        const char *text = hrr_text_matches(names.items[i], "^[A-Za-z0-9_.+-]+\\.h$")
                               ? hrr_text_read(hrr_pool_printf("%s/%s", include, header), NULL)
                               : NULL;

        if (text && !hrr_list_holds(*headers, header) && strstr(text, "extern \"C\"") &&
            hrr_text_matches(text, DECLARATION))
            hrr_list_add(headers, header);
    }
}

static const char *main_source(const char *include)
{
    struct hrr_buffer source = {0};
    struct hrr_list headers = {0};

    for (size_t i = 0; i < HRR_COUNT(first_headers); i++)
        hrr_list_add(&headers, first_headers[i]);
    for (size_t i = 0; i < HRR_COUNT(folders); i++)
        add_declaring_headers(&headers, include, folders[i]);
    hrr_list_add(&headers, DISPATCH_HEADER);
    for (size_t i = 0; i < headers.count; i++) {
        if (holds(include, headers.items[i]))
            hrr_buffer_printf(&source, "#include <%s>\n", (const char *)headers.items[i]);
    }
    hrr_buffer_append_text(&source, "enum " VERSION_ENUM " { hrr_major = HIP_VERSION_MAJOR, "
                                    "hrr_minor = HIP_VERSION_MINOR, "
                                    "hrr_patch = HIP_VERSION_PATCH };\n");
    return hrr_pool_adopt(&source);
}

static bool parsed_cleanly(CXTranslationUnit unit)
{
    bool clean = true;

    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);

        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            struct hrr_origin origin =
                hrr_clang_origin(clang_getDiagnosticLocation(diagnostic), NULL);

            hrr_refuse(&origin, "the headers do not parse: %s",
                       hrr_clang_text(clang_getDiagnosticSpelling(diagnostic)));
            clean = false;
        }
        clang_disposeDiagnostic(diagnostic);
    }
    return clean;
}

/* Device functions, which no library exports, are called __hip_NAME. */
static bool is_exported(CXCursor function, const char *name)
{
    if (hrr_text_starts(name, "__"))
        name += strlen("__");
    return hrr_text_starts(name, "hip") && name[3] >= 'A' && name[3] <= 'Z' &&
           !clang_Cursor_isFunctionInlined(function) &&
           clang_getCursorLinkage(function) == CXLinkage_External &&
           clang_Cursor_getNumTemplateArguments(function) < 0;
}

static const char *symbol_of(CXCursor function)
{
    const char *symbol = hrr_clang_text(clang_Cursor_getMangling(function));

    return hrr_text_starts(symbol, "_Z") ? symbol : NULL;
}

static void note_function(struct survey *survey, CXCursor cursor, const char *name)
{
    CXCursor *known = hrr_index_get(&survey->declarations, name);

    /* Of overloads, the one with C linkage is the runtime's. */
    if (!is_exported(cursor, name) || (known && (!symbol_of(*known) || symbol_of(cursor))))
        return;
    known = HRR_NEW(CXCursor);
    *known = cursor;
    hrr_index_put(&survey->declarations, name, known);
}

static void note_version(struct hrr_header_model *model, CXCursor cursor)
{
    struct hrr_list parts = hrr_clang_children(cursor, CXCursor_EnumConstantDecl);
    unsigned version[3] = {0};

    for (size_t i = 0; i < parts.count && i < HRR_COUNT(version); i++)
        version[i] = (unsigned)clang_getEnumConstantDeclValue(*(CXCursor *)parts.items[i]);
    model->major = version[0];
    model->minor = version[1];
    model->version = hrr_pool_printf("%u.%u.%u", version[0], version[1], version[2]);
    model->release = model->version;
}

static void note_slots(struct survey *survey, CXCursor table)
{
    struct hrr_list fields = hrr_clang_children(table, CXCursor_FieldDecl);

    for (size_t i = 0; i < fields.count; i++)
        hrr_list_add(&survey->slots, fields.items[i]);
}

static enum CXChildVisitResult visit_declaration(CXCursor cursor, CXCursor parent,
                                                 CXClientData data)
{
    struct survey *survey = data;
    const char *name;

    (void)parent;
    /* Older versions of libclang leave `extern "C"` unexposed. */
    if (cursor.kind == CXCursor_LinkageSpec || cursor.kind == CXCursor_UnexposedDecl)
        return CXChildVisit_Recurse;
    name = hrr_clang_text(clang_getCursorSpelling(cursor));
    if (cursor.kind == CXCursor_TypedefDecl)
        hrr_clang_note_typedef(&survey->types, cursor);
    else if (cursor.kind == CXCursor_FunctionDecl)
        note_function(survey, cursor, name);
    else if (cursor.kind == CXCursor_EnumDecl && hrr_text_is(name, VERSION_ENUM))
        note_version(survey->types.model, cursor);
    else if (hrr_text_is(name, "HipDispatchTable") || hrr_text_is(name, "HipCompilerDispatchTable"))
        note_slots(survey, cursor);
    return CXChildVisit_Continue;
}

/* `declaration` is the function's own, or the typedef of its dispatch slot. */
static struct hrr_definition *add_function(struct survey *survey, enum hrr_definition_kind kind,
                                           const char *name, CXCursor declaration, CXType type)
{
    struct hrr_definition *function = HRR_NEW(struct hrr_definition);
    struct hrr_list parameters = hrr_clang_children(declaration, CXCursor_ParmDecl);
    struct hrr_header_model *model = survey->types.model;

    function->kind = kind;
    function->name = name;
    function->origin = hrr_clang_origin(clang_getCursorLocation(declaration), name);
    function->type = hrr_clang_convert(&survey->types, clang_getResultType(type), declaration);
    if (clang_isFunctionTypeVariadic(type))
        hrr_refuse(&function->origin, "a shim cannot forward a variable number of arguments");
    for (size_t i = 0; i < parameters.count; i++) {
        CXCursor cursor = *(CXCursor *)parameters.items[i];
        struct hrr_member *parameter = HRR_NEW(struct hrr_member);
        const struct hrr_ctype *expanded;

        parameter->name = hrr_clang_text(clang_getCursorSpelling(cursor));
        if (!*parameter->name)
            parameter->name = hrr_pool_printf("argument%zu", i + 1);
        parameter->type = hrr_clang_convert(&survey->types, clang_getCursorType(cursor), cursor);
        expanded = hrr_model_expand(model, parameter->type);
        if (expanded->kind == HRR_CTYPE_ARRAY)
            parameter->type = hrr_ctype_pointer(expanded->element);
        hrr_list_add(&function->members, parameter);
    }
    hrr_model_add(model, function);
    return function;
}

/* A macro may rename a function, as hipChooseDevice to hipChooseDeviceR0600, but not its slot. */
static const CXCursor *declaration_of_slot(const struct survey *survey, const char *name)
{
    const CXCursor *declaration = hrr_index_get(&survey->declarations, name);
    const char *revised = hrr_pool_printf("%sR0", name);
    struct hrr_list names;

    if (declaration)
        return declaration;
    names = hrr_index_names(&survey->declarations);
    for (size_t i = 0; i < names.count; i++) {
        if (hrr_text_starts(names.items[i], revised))
            declaration = hrr_index_get(&survey->declarations, names.items[i]);
    }
    return declaration;
}

static bool same_type(CXType left, CXType right)
{
    return clang_equalTypes(clang_getCanonicalType(left), clang_getCanonicalType(right));
}

static void add_slot(struct survey *survey, CXCursor slot)
{
    const char *field = hrr_clang_text(clang_getCursorSpelling(slot));
    CXCursor alias = clang_getTypeDeclaration(clang_getCursorType(slot));
    CXType type = clang_getPointeeType(clang_getTypedefDeclUnderlyingType(alias));
    const CXCursor *declaration;
    const char *name;

    if (!hrr_text_ends(field, SLOT_SUFFIX) || type.kind == CXType_Invalid)
        return;
    name = hrr_pool_slice(field, strlen(field) - strlen(SLOT_SUFFIX));
    declaration = declaration_of_slot(survey, name);
    if (!declaration) {
        add_function(survey, HRR_DEFINITION_FUNCTION, name, alias, type);
        hrr_list_add(&survey->types.model->undeclared_slots, name);
    } else if (!same_type(type, clang_getCursorType(*declaration))) {
        add_function(survey, HRR_DEFINITION_SLOT,
                     hrr_clang_text(clang_getCursorSpelling(*declaration)), alias, type);
    }
}

static struct hrr_header_model *survey_unit(CXTranslationUnit unit)
{
    struct survey survey = {.types.model = HRR_NEW(struct hrr_header_model)};
    struct hrr_list names;

    clang_visitChildren(clang_getTranslationUnitCursor(unit), visit_declaration, &survey);
    names = hrr_index_names(&survey.declarations);
    for (size_t i = 0; i < names.count; i++) {
        CXCursor cursor = *(CXCursor *)hrr_index_get(&survey.declarations, names.items[i]);

        add_function(&survey, HRR_DEFINITION_FUNCTION, names.items[i], cursor,
                     clang_getCursorType(cursor))
            ->symbol = symbol_of(cursor);
    }
    for (size_t i = 0; i < survey.slots.count; i++)
        add_slot(&survey, *(CXCursor *)survey.slots.items[i]);
    return survey.types.model;
}

struct hrr_header_model *hrr_headers_parse(const char *include)
{
    const char *const arguments[] = {"-xc++", "-std=c++17", "-w", "-D__HIP_PLATFORM_AMD__",
                                     "-I",    include};
    const char *text = main_source(include);
    struct CXUnsavedFile source = {"hip_headers.cpp", text, strlen(text)};
    CXIndex index = clang_createIndex(0, 0);
    CXTranslationUnit unit =
        clang_parseTranslationUnit(index, source.Filename, arguments, HRR_COUNT(arguments), &source,
                                   1, CXTranslationUnit_SkipFunctionBodies);
    struct hrr_header_model *model = NULL;

    if (!unit)
        hrr_refuse(&(struct hrr_origin){.file = include}, "libclang could not read the headers");
    else if (parsed_cleanly(unit))
        model = survey_unit(unit);
    clang_disposeTranslationUnit(unit);
    clang_disposeIndex(index);
    return model;
}
