#include "codegen/manifest/annotation.h"

#include "codegen/base/text.h"
#include "common/array.h"

#include <string.h>

#define WORDS                                                                                      \
    "in out inout always machine omit releases kept ordinal address opaque bytes handle= codec= "  \
    "as= "                                                                                         \
    "count= "                                                                                      \
    "tag= when= name= role="
#define MOST_WORDS 32

static const struct {
    const char *word;
    uint16_t flags;
} flag_words[] = {
    {"in", HRR_FIELD_IN},
    {"out", HRR_FIELD_OUT},
    {"inout", HRR_FIELD_IN | HRR_FIELD_OUT},
    {"always", HRR_FIELD_ALWAYS},
    {"machine", HRR_FIELD_MACHINE},
    {"omit", HRR_FIELD_OMIT},
    {"releases", HRR_FIELD_RELEASES},
    {"kept", HRR_FIELD_KEPT},
    {"ordinal", HRR_FIELD_ORDINAL},
};

/* By word, with its '=' if it takes a value. A word that takes none has the value "". */
static struct hrr_index split_words(const struct hrr_annotation *annotation)
{
    struct hrr_list known = hrr_list_split(WORDS, ' ');
    struct hrr_list words = hrr_list_split(annotation->text, ' ');
    struct hrr_index values = {0};

    if (words.count == 0)
        hrr_refuse(&annotation->origin, "the annotation is empty");
    for (size_t i = 0; i < words.count && i < MOST_WORDS; i++) {
        const char *text = words.items[i];
        const char *equals = strchr(text, '=');
        const char *word = equals ? hrr_pool_slice(text, (size_t)(equals + 1 - text)) : text;

        if (!hrr_list_holds(known, word))
            hrr_refuse_unknown(&annotation->origin, "word", word, known);
        else if (hrr_index_get(&values, word))
            hrr_refuse(&annotation->origin, "the annotation repeats '%s'", word);
        else if (equals && !equals[1])
            hrr_refuse(&annotation->origin, "'%s' needs a value", word);
        else
            hrr_index_put(&values, word, equals ? equals + 1 : "");
    }
    return values;
}

static void refuse_several(const struct hrr_annotation *annotation, const struct hrr_index *values,
                           const char *rivals)
{
    struct hrr_list words = hrr_list_split(rivals, ' ');
    const char *first = NULL;

    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];

        if (!hrr_index_get(values, word))
            continue;
        if (first)
            hrr_refuse(&annotation->origin, "'%s' and '%s' exclude each other", first, word);
        first = word;
    }
}

static void read_when(struct hrr_annotation *annotation, const char *value)
{
    struct hrr_index seen = {0};

    if (hrr_text_is(value, "else")) {
        annotation->flags |= HRR_FIELD_ELSE;
        return;
    }
    annotation->flags |= HRR_FIELD_WHEN;
    annotation->when = hrr_list_split(value, '|');
    if (annotation->when.count == 0 || annotation->when.count > UINT8_MAX) {
        hrr_refuse(&annotation->origin, "'when=' needs from 1 to 255 enumerators");
        annotation->when.count = 0;
    }
    for (size_t i = 0; i < annotation->when.count; i++) {
        const char *name = annotation->when.items[i];

        if (hrr_index_get(&seen, name))
            hrr_refuse(&annotation->origin, "the list repeats '%s'", name);
        hrr_index_put(&seen, name, name);
    }
}

static void read_values(struct hrr_annotation *annotation, const struct hrr_index *values)
{
    const char *as = hrr_index_get(values, "as=");
    const char *when = hrr_index_get(values, "when=");

    annotation->address = hrr_index_get(values, "address") != NULL;
    annotation->opaque = hrr_index_get(values, "opaque") != NULL;
    annotation->bytes = hrr_index_get(values, "bytes") != NULL;
    annotation->handle = hrr_index_get(values, "handle=");
    annotation->codec = hrr_index_get(values, "codec=");
    annotation->count = hrr_index_get(values, "count=");
    annotation->tag = hrr_index_get(values, "tag=");
    annotation->name = hrr_index_get(values, "name=");
    annotation->role = hrr_index_get(values, "role=");
    annotation->as = as ? hrr_ctype_parse(as) : NULL;
    if (as && !annotation->as)
        hrr_refuse(&annotation->origin, "'%s' is no type", as);
    if (annotation->name && !hrr_text_is_identifier(annotation->name))
        hrr_refuse(&annotation->origin, "'%s' is no name in C", annotation->name);
    if (when)
        read_when(annotation, when);
}

const struct hrr_annotation *hrr_annotation_parse(const struct hrr_node *node)
{
    struct hrr_annotation *annotation;
    struct hrr_index values;

    if (!node)
        return NULL;
    annotation = HRR_NEW(struct hrr_annotation);
    annotation->origin = node->origin;
    if (!hrr_node_text(node))
        return annotation;
    annotation->text = hrr_text_squeeze(node->text);
    values = split_words(annotation);
    for (size_t i = 0; i < HRR_COUNT(flag_words); i++) {
        if (hrr_index_get(&values, flag_words[i].word))
            annotation->flags |= flag_words[i].flags;
    }
    read_values(annotation, &values);
    refuse_several(annotation, &values, "in out inout");
    refuse_several(annotation, &values, "address opaque bytes handle= codec=");
    if ((annotation->flags & HRR_FIELD_ALWAYS) && !(annotation->flags & HRR_FIELD_OUT))
        hrr_refuse(&annotation->origin, "'always' is for outputs");
    return annotation;
}

bool hrr_annotation_has_meaning(const struct hrr_annotation *annotation)
{
    return annotation->address || annotation->opaque || annotation->handle;
}
