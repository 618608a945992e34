#include "codegen/join/guess.h"

#include "codegen/base/text.h"
#include "codegen/join/lookalike.h"
#include "codegen/join/meaning.h"

#include <ctype.h>
#include <string.h>

#define COUNTING_WORDS "count num nb len"

/* 0 if it does not count `name`. "numPairs" fits "pairs" best, then any neighbour, then "count". */
static int fit_as_count(const char *counter, const char *name, bool is_neighbour)
{
    struct hrr_list counting = hrr_list_split(COUNTING_WORDS, ' ');
    struct hrr_list words = hrr_text_words(counter);
    bool counts = false;
    bool names_it = false;

    for (size_t i = 0; i < words.count; i++) {
        if (hrr_list_holds(counting, words.items[i]))
            counts = true;
        else
            names_it |= strcasestr(name, words.items[i]) != NULL;
    }
    if (!counts)
        return 0;
    if (names_it)
        return 3;
    return is_neighbour ? 2 : words.count == 1;
}

static bool is_number(const struct hrr_header_model *model, const struct hrr_ctype *type)
{
    const char *name = hrr_model_expand(model, type)->name;
    const struct hrr_builtin *builtin = name ? hrr_builtin_find(name) : NULL;

    return builtin && (builtin->shape == HRR_SHAPE_SIGNED || builtin->shape == HRR_SHAPE_UNSIGNED);
}

const struct hrr_member *hrr_guess_count(const struct hrr_scope *scope,
                                         const struct hrr_subject *subject)
{
    const struct hrr_member *best = NULL;
    int best_fit = 0;

    for (size_t i = 0; i < subject->siblings.count; i++) {
        const struct hrr_member *sibling = subject->siblings.items[i];
        /* A count comes after its list, unless its name says otherwise. */
        int fit = fit_as_count(sibling->name, subject->name, i == subject->position + 1);

        if (fit > best_fit && is_number(scope->model, sibling->type)) {
            best = sibling;
            best_fit = fit;
        }
    }
    return best;
}

/* Whether the letters of `part` are all in `whole`, in order, as "wq" is in "Workqueue". */
static bool abbreviates(const char *part, const char *whole)
{
    for (; *whole; whole++)
        part += tolower((unsigned char)*part) == tolower((unsigned char)*whole);
    return !*part;
}

static const char *guess_arm(const struct hrr_scope *scope, const struct hrr_subject *arm)
{
    const struct hrr_member *tag = hrr_subject_find_tag(scope, arm->holder);
    struct hrr_list choices =
        tag ? hrr_model_definition(scope->model, tag->type)->members : (struct hrr_list){0};
    const char *best = NULL;

    for (size_t i = 0; i < choices.count; i++) {
        const char *name = ((const struct hrr_member *)choices.items[i])->name;
        const char *other =
            ((const struct hrr_member *)choices.items[i ? 0 : choices.count - 1])->name;
        const char *own = name;

        /* What all the enumerators begin with tells none apart. */
        for (; *own && *own == *other; own++)
            other++;
        if (abbreviates(arm->name, own > name ? own - 1 : own) &&
            (!best || strlen(name) < strlen(best)))
            best = name;
    }
    return best ? hrr_pool_printf("when=%s", best) : "omit";
}

/* The annotation of a function's parameter that has the subject's type, and perhaps its name. */
static const struct hrr_annotation *counterpart(const struct hrr_api_function *function,
                                                const struct hrr_subject *subject, bool any_name)
{
    struct hrr_list members = function->forms[function->newest].definition->members;

    for (size_t i = 0; i < function->parameters.count && i < members.count; i++) {
        const struct hrr_api_parameter *parameter = function->parameters.items[i];
        const struct hrr_annotation *annotation = parameter->annotation;
        const struct hrr_member *member = members.items[i];

        /* One that names its siblings would not fit here. */
        if (annotation && annotation->text && !annotation->count && !annotation->tag &&
            (any_name || hrr_text_is(parameter->name, subject->name)) &&
            hrr_text_is(hrr_ctype_spell(member->type), hrr_ctype_spell(subject->type)))
            return annotation;
    }
    return NULL;
}

/* What some other function says of such a parameter. A wrong `machine` would hide a mismatch. */
static struct hrr_list guess_from_precedent(const struct hrr_api *api,
                                            const struct hrr_subject *subject)
{
    const struct hrr_annotation *found = NULL;
    struct hrr_list kept = {0};
    struct hrr_list words;

    for (size_t i = 0; !found && i < api->functions.count; i++)
        found = counterpart(api->functions.items[i], subject, false);
    words = hrr_list_split(found ? found->text : "", ' ');
    for (size_t i = 0; i < words.count; i++) {
        if (!hrr_text_starts(words.items[i], "role=") && !hrr_text_is(words.items[i], "machine"))
            hrr_list_add(&kept, words.items[i]);
    }
    return kept;
}

static struct hrr_list guess_from_lookalike(const struct hrr_scope *scope,
                                            const struct hrr_subject *subject,
                                            const struct hrr_type *type)
{
    const struct hrr_api_function *lookalike = subject->lookalike;
    const struct hrr_annotation *found = counterpart(lookalike, subject, false);

    if (!found && !hrr_type_is_integer(type) && !hrr_guess_count(scope, subject))
        found = counterpart(lookalike, subject, true);
    if (found)
        return hrr_list_split(found->text, ' ');
    if (hrr_api_released(lookalike) &&
        (type->shape == HRR_SHAPE_HANDLE || hrr_type_gap(type) == HRR_GAP_HANDLE))
        return hrr_list_split("releases", ' ');
    return (struct hrr_list){0};
}

/* hipExecutionCtx_t gives the kind execution_ctx. */
static void draft_handle(const struct hrr_scope *scope, const struct hrr_subject *subject)
{
    const char *type = hrr_ctype_base(subject->type);
    struct hrr_list words = hrr_text_words(type);
    struct hrr_list kind = {0};

    for (size_t i = words.count > 1; i < words.count; i++) {
        if (!hrr_text_is(words.items[i], "t"))
            hrr_list_add(&kind, words.items[i]);
    }
    if (kind.count && hrr_model_expand(scope->model, hrr_ctype_named(type))->element)
        hrr_draft_put(scope->api->draft, hrr_pool_printf("handles/%s", hrr_text_join(kind, "_")),
                      hrr_pool_printf("{types: [%s]}", type));
}

/* The word that likely fills a gap, or NULL. */
static const char *guess_word(const struct hrr_scope *scope, const struct hrr_subject *subject,
                              enum hrr_gap gap)
{
    if (gap == HRR_GAP_TARGET)
        return "address";
    if (gap != HRR_GAP_EXTENT)
        return NULL;

    const struct hrr_member *count = hrr_guess_count(scope, subject);
    const struct hrr_ctype *target = hrr_model_expand(scope->model, subject->type)->element;
    if (count)
        return hrr_pool_printf("count=%s", count->name);
    if (target && target->is_const)
        return "in";
    return subject->is_parameter ? "out" : "omit";
}

/* What the subject would mean with these words. */
static const struct hrr_type *try_words(struct hrr_scope *scope, const struct hrr_subject *subject,
                                        struct hrr_list words)
{
    struct hrr_node node = {.origin = subject->origin, .text = hrr_text_join(words, " ")};
    struct hrr_subject *trial = HRR_NEW(struct hrr_subject);

    *trial = *subject;
    trial->annotation = hrr_annotation_parse(&node);
    return hrr_meaning_of(scope, trial);
}

static void guess(struct hrr_scope *scope, const struct hrr_subject *subject)
{
    const struct hrr_type *type = subject->meaning;
    const struct hrr_member *tag = hrr_subject_find_tag(scope, subject);
    struct hrr_list words = {0};
    const char *word;

    if (subject->lookalike)
        words = guess_from_lookalike(scope, subject, type);
    if (!words.count && hrr_type_gap(type) && subject->is_parameter &&
        !hrr_guess_count(scope, subject))
        words = guess_from_precedent(scope->api, subject);
    if (subject->is_unexplained_arm)
        hrr_list_add(&words, guess_arm(scope, subject));
    if (words.count)
        type = try_words(scope, subject, words);
    while ((word = guess_word(scope, subject, hrr_type_gap(type))) &&
           !hrr_list_holds(words, word)) {
        hrr_list_add(&words, word);
        type = try_words(scope, subject, words);
    }
    if (hrr_type_gap(type) == HRR_GAP_HANDLE)
        draft_handle(scope, subject);
    if (hrr_type_innermost(type)->shape == HRR_SHAPE_UNION && tag)
        hrr_list_add(&words, hrr_pool_printf("tag=%s", tag->name));
    if (words.count)
        hrr_draft_put(scope->api->draft, subject->path, hrr_text_join(words, " "));
}

void hrr_guess_annotations(struct hrr_scope *scope)
{
    /* The list grows meanwhile. */
    for (size_t i = 0; i < scope->unannotated.count; i++)
        guess(scope, scope->unannotated.items[i]);
    scope->unannotated.count = 0;
}
