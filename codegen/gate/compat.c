#include "codegen/gate/compat.h"

#include "codegen/base/text.h"
#include "codegen/base/tool.h"
#include "codegen/emit/emit.h"

#include <stdlib.h>
#include <string.h>

#define FORMAT_HEADER "include/hrr/archive.h"
#define VERSION_MACRO "#define HRR_FORMAT_VERSION "

static const char *read_at(const char *root, const char *revision, const char *path,
                           struct hrr_error *error)
{
    const char *object = hrr_pool_printf("%s:./%s", revision, path);
    const char *const arguments[] = {"git", "-C", root, "cat-file", "blob", "--", object, NULL};
    struct hrr_tool_result result;

    if (!hrr_tool_run(arguments, "", &result, error))
        return NULL;
    if (result.status == 0)
        return result.output;
    hrr_fail(error, HRR_ERROR_NOT_FOUND, "cannot read %s at revision '%s': %.*s", path, revision,
             (int)strcspn(result.output, "\n"), result.output);
    return NULL;
}

static bool find_version(const char *header, uint64_t *version, struct hrr_error *error)
{
    const char *macro = header ? strstr(header, VERSION_MACRO) : NULL;

    if (macro)
        *version = strtoull(macro + strlen(VERSION_MACRO), NULL, 10);
    else if (header)
        hrr_fail(error, HRR_ERROR_INVALID, FORMAT_HEADER " does not define HRR_FORMAT_VERSION");
    return macro != NULL;
}

/* Lists of meanings, by path. Releases may give one path several. */
static struct hrr_index parse(const char *schema)
{
    struct hrr_list lines = hrr_list_split(schema, '\n');
    struct hrr_index paths = {0};

    for (size_t i = 0; i < lines.count; i++) {
        char *meaning = lines.items[i];
        const char *path = strsep(&meaning, " ");
        struct hrr_list *meanings = hrr_index_get(&paths, path);

        if (!meaning || *path == '#')
            continue;
        if (!meanings) {
            meanings = HRR_NEW(struct hrr_list);
            hrr_index_put(&paths, path, meanings);
        }
        hrr_list_add(meanings, strsep(&meaning, "\r"));
    }
    return paths;
}

static struct hrr_list find_losses(struct hrr_index before, struct hrr_index after)
{
    struct hrr_list paths = hrr_index_names(&before);
    struct hrr_list losses = {0};
    const char *inside_gone = NULL;

    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        const struct hrr_list *old = hrr_index_get(&before, path);
        const struct hrr_list *new = hrr_index_get(&after, path);

        if (!new && !(inside_gone && hrr_text_starts(path, inside_gone))) {
            hrr_list_add(&losses, hrr_pool_printf("gone: %s", path));
            inside_gone = hrr_pool_printf("%s.", path);
        }
        for (size_t j = 0; new &&j < old->count; j++) {
            if (!hrr_list_holds(*new, old->items[j]))
                hrr_list_add(&losses, hrr_pool_printf("changed: %s (%s -> %s)", path,
                                                      (const char *)old->items[j],
                                                      hrr_text_join(*new, " or ")));
        }
    }
    return losses;
}

bool hrr_compat_check(const char *root, const char *revision, const char *schema,
                      struct hrr_compat *compat, struct hrr_error *error)
{
    const char *old_schema = read_at(root, revision, HRR_SCHEMA_PATH, error);
    const char *header = hrr_pool_printf("%s/" FORMAT_HEADER, root);

    if (!old_schema ||
        !find_version(read_at(root, revision, FORMAT_HEADER, error), &compat->old_version, error) ||
        !find_version(hrr_text_read(header, error), &compat->new_version, error))
        return false;
    compat->losses = find_losses(parse(old_schema), parse(schema));
    return true;
}
