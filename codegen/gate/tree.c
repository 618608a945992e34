#include "codegen/gate/tree.h"

#include "codegen/base/text.h"
#include "codegen/base/tool.h"
#include "codegen/emit/emit.h"
#include "common/file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_DIFF_LINES 40

static const char *under(const char *root, const char *path)
{
    return hrr_pool_printf("%s/%s", root, path);
}

static bool holds(const char *root, const char *path, const char *text)
{
    return hrr_text_is(hrr_text_read(under(root, path), NULL), text);
}

static void print_diff(const char *root, const char *path, const char *text)
{
    const char *const arguments[] = {"diff",    "-U1",
                                     "--text",  "--strip-trailing-cr",
                                     "--label", under("a", path),
                                     "--label", under("b", path),
                                     "--",      under(root, path),
                                     "-",       NULL};
    struct hrr_tool_result result;
    struct hrr_error error;
    struct hrr_list lines;

    if (!hrr_tool_run(arguments, text, &result, &error)) {
        hrr_say("(%s)", error.message);
        return;
    }
    lines = hrr_list_split(result.output, '\n');
    for (size_t i = 0; i < lines.count && i < MOST_DIFF_LINES; i++)
        hrr_say("%s", (const char *)lines.items[i]);
    if (lines.count > MOST_DIFF_LINES)
        hrr_say("(and %zu more lines)", lines.count - MOST_DIFF_LINES);
}

bool hrr_tree_check_file(const char *root, const char *path, const char *text)
{
    if (holds(root, path, text))
        return true;
    if (access(under(root, path), F_OK) != 0) {
        hrr_say("missing: %s", path);
    } else {
        hrr_say("changed: %s", path);
        print_diff(root, path, text);
    }
    return false;
}

static void find_strays(const char *root, const char *folder, const struct hrr_index *outputs,
                        struct hrr_list *strays)
{
    struct hrr_list names = hrr_folder_names(under(root, folder));

    for (size_t i = 0; i < names.count; i++) {
        const char *path = under(folder, names.items[i]);

        if (hrr_text_is(path, HRR_MODEL_FOLDER))
            find_strays(root, path, outputs, strays);
        else if (!hrr_index_has(outputs, path))
            hrr_list_add(strays, path);
    }
}

/* Any other file may be someone's work, so it is theirs to remove. */
static bool is_ours(const char *root, const char *path)
{
    const char *text = hrr_text_read(under(root, path), NULL);

    return text && strstr(hrr_pool_slice(text, strcspn(text, "\n")), HRR_GENERATED_MARK);
}

static void report_foreign(const char *path)
{
    hrr_say("stray: %s, which hrrgen did not write; move or remove it", path);
}

size_t hrr_tree_check(const char *root, const struct hrr_index *outputs)
{
    struct hrr_list paths = hrr_index_names(outputs);
    struct hrr_list strays = {0};
    size_t faults = 0;

    for (size_t i = 0; i < paths.count; i++)
        faults +=
            !hrr_tree_check_file(root, paths.items[i], hrr_index_get(outputs, paths.items[i]));
    find_strays(root, "generated", outputs, &strays);
    for (size_t i = 0; i < strays.count; i++) {
        if (is_ours(root, strays.items[i]))
            hrr_say("stray: %s", (const char *)strays.items[i]);
        else
            report_foreign(strays.items[i]);
    }
    return faults + strays.count;
}

bool hrr_tree_write_file(const char *root, const char *path, const char *text,
                         struct hrr_error *error)
{
    if (holds(root, path, text))
        return true;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *folder = under(root, hrr_pool_slice(path, (size_t)(slash - path)));

        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return hrr_fail_errno(error, "cannot make %s", folder);
    }
    if (!hrr_file_replace(under(root, path), text, strlen(text), 0666, error))
        return false;
    hrr_say("wrote %s", path);
    return true;
}

bool hrr_tree_write(const char *root, const struct hrr_index *outputs, struct hrr_error *error)
{
    struct hrr_list paths = hrr_index_names(outputs);
    struct hrr_list strays = {0};

    for (size_t i = 0; i < paths.count; i++) {
        if (!hrr_tree_write_file(root, paths.items[i], hrr_index_get(outputs, paths.items[i]),
                                 error))
            return false;
    }
    find_strays(root, "generated", outputs, &strays);
    for (size_t i = 0; i < strays.count; i++) {
        const char *path = strays.items[i];

        if (!is_ours(root, path))
            report_foreign(path);
        else if (unlink(under(root, path)) != 0)
            return hrr_fail_errno(error, "cannot remove %s", path);
        else
            hrr_say("removed %s", path);
    }
    return true;
}
