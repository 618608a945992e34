#include "codegen/join/lookalike.h"

#include "codegen/base/text.h"

/* A sign is telling if this share of the accepted functions that bear it have a meaning. */
#define TELLING_PERCENT 80

/* A name is close to another if it holds this share of the other's words. */
#define CLOSE_PERCENT 75

/* A function's signs are the words of its name, and its parameters' types, numbers aside. */
struct portrait {
    const struct hrr_api_function *function;
    struct hrr_list words;
    struct hrr_list signs;
};

struct sign_tally {
    size_t bearers;
    size_t with_meaning;
};

struct precedents {
    struct hrr_list portraits; /* of the accepted functions that have a meaning */
    struct hrr_index tallies;  /* by sign */
};

static struct hrr_list parameters_of(const struct hrr_api_function *function)
{
    return function->forms[function->newest].definition->members;
}

const struct hrr_member *hrr_api_released(const struct hrr_api_function *function)
{
    for (size_t i = 0; i < function->parameters.count; i++) {
        const struct hrr_api_parameter *parameter = function->parameters.items[i];

        if (parameter->annotation && (parameter->annotation->flags & HRR_FIELD_RELEASES))
            return parameters_of(function).items[i];
    }
    return NULL;
}

static bool has_meaning(const struct hrr_api_function *function)
{
    return function->entry->effect || function->entry->capture || hrr_api_released(function);
}

/* Whether its own entry, or the lack of one, has replay make the call. */
static bool is_real(const struct hrr_api_function *function)
{
    return function->entry->replay_class == HRR_CLASS_REAL &&
           !(function->own && function->own->base);
}

static struct portrait *portray(const struct hrr_api_function *function)
{
    struct portrait *portrait = HRR_NEW(struct portrait);
    struct hrr_list parameters = parameters_of(function);
    struct hrr_index signs = {0};

    portrait->function = function;
    portrait->words = hrr_text_words(function->name);
    for (size_t i = 0; i < portrait->words.count; i++)
        hrr_index_put(&signs, portrait->words.items[i], NULL);
    for (size_t i = 0; i < parameters.count; i++) {
        const char *type = hrr_ctype_spell(((const struct hrr_member *)parameters.items[i])->type);

        if (!hrr_builtin_find(type))
            hrr_index_put(&signs, type, NULL);
    }
    portrait->signs = hrr_index_names(&signs);
    return portrait;
}

static void learn(struct precedents *precedents, const struct hrr_api_function *function)
{
    const struct portrait *portrait = portray(function);

    if (has_meaning(function))
        hrr_list_add(&precedents->portraits, portrait);
    for (size_t i = 0; i < portrait->signs.count; i++) {
        struct sign_tally *tally = hrr_index_get(&precedents->tallies, portrait->signs.items[i]);

        if (!tally) {
            tally = HRR_NEW(struct sign_tally);
            hrr_index_put(&precedents->tallies, portrait->signs.items[i], tally);
        }
        tally->bearers++;
        tally->with_meaning += has_meaning(function);
    }
}

static struct hrr_list shared(struct hrr_list strings, struct hrr_list others)
{
    struct hrr_list both = {0};

    for (size_t i = 0; i < strings.count; i++) {
        if (hrr_list_holds(others, strings.items[i]))
            hrr_list_add(&both, strings.items[i]);
    }
    return both;
}

/* Above 0 if the newcomer shares a telling sign with the other, or has every word of its name. */
static double likeness(const struct precedents *precedents, const struct portrait *newcomer,
                       const struct portrait *other)
{
    struct hrr_list signs = shared(other->signs, newcomer->signs);
    bool is_suspect = shared(other->words, newcomer->words).count == other->words.count;
    double weight = 0;

    for (size_t i = 0; i < signs.count; i++) {
        const struct sign_tally *tally = hrr_index_get(&precedents->tallies, signs.items[i]);

        is_suspect |= 100 * tally->with_meaning >= TELLING_PERCENT * tally->bearers;
        /* The rarer a sign, the more it says about which function is meant. */
        weight += 1 + 1.0 / (double)tally->bearers;
    }
    return is_suspect ? weight / (double)(newcomer->signs.count + other->signs.count) : 0;
}

static const struct hrr_api_function *nearest(const struct precedents *precedents,
                                              const struct portrait *newcomer)
{
    const struct hrr_api_function *found = NULL;
    double most = 0;

    for (size_t i = 0; i < precedents->portraits.count; i++) {
        const struct portrait *other = precedents->portraits.items[i];
        double score = likeness(precedents, newcomer, other);

        if (score > most) {
            most = score;
            found = other->function;
        }
    }
    return found;
}

/* `releases` or a hook is answer enough, unless ending that kind of handle has an effect too. */
static bool is_answered(const struct hrr_api_function *function,
                        const struct hrr_api_function *lookalike)
{
    const struct hrr_member *own = hrr_api_released(function);
    const struct hrr_member *other = hrr_api_released(lookalike);

    if (function->entry->states_effect)
        return true;
    if (own && other && hrr_text_is(hrr_ctype_spell(own->type), hrr_ctype_spell(other->type)))
        return !lookalike->entry->effect;
    return has_meaning(function);
}

static void refuse(const struct hrr_api_function *function)
{
    const struct hrr_function_entry *entry = function->lookalike->entry;
    struct hrr_origin origin = hrr_api_origin(function);
    const char *meaning = "releases a handle";

    if (entry->effect)
        meaning = hrr_pool_printf("has the effect %s", entry->effect->text);
    else if (entry->capture)
        meaning = hrr_pool_printf("has the capture hook %s", entry->capture);
    hrr_refuse(&origin,
               "it is new, and looks like %s (%s:%u), which %s; give it its meaning, or "
               "'effect: none'",
               entry->name, entry->origin.file, entry->origin.line, meaning);
}

/* Unless the names are close, the draft leaves the effect open, so that pasting decides nothing. */
static void draft_effect(const struct hrr_api *api, const struct hrr_api_function *function)
{
    const struct hrr_function_entry *entry = function->lookalike->entry;
    struct hrr_list words = hrr_text_words(entry->name);
    size_t common = shared(words, hrr_text_words(function->name)).count;
    const char *path = hrr_pool_printf("real/%s/effect", function->name);

    if (100 * common >= CLOSE_PERCENT * words.count)
        hrr_draft_put(api->draft, path,
                      hrr_pool_printf("%s  # as %s", entry->effect->text, entry->name));
    else
        hrr_draft_put(
            api->draft, path,
            hrr_pool_printf("undecided  # none, or %s as %s", entry->effect->text, entry->name));
}

void hrr_api_find_lookalikes(const struct hrr_api *api)
{
    struct precedents precedents = {0};

    for (size_t i = 0; i < api->functions.count; i++) {
        const struct hrr_api_function *function = api->functions.items[i];

        if (!function->is_new && is_real(function))
            learn(&precedents, function);
    }
    for (size_t i = 0; i < api->functions.count; i++) {
        struct hrr_api_function *function = api->functions.items[i];
        const struct hrr_api_function *lookalike =
            function->is_new && is_real(function) ? nearest(&precedents, portray(function)) : NULL;

        if (!lookalike || is_answered(function, lookalike))
            continue;
        function->lookalike = lookalike;
        refuse(function);
        if (lookalike->entry->effect)
            draft_effect(api, function);
    }
}
