#include "common/tolerance.h"

#include "common/half.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
} elements[] = {
    [HRR_ELEMENT_BYTE] = {"byte", 1}, [HRR_ELEMENT_F16] = {"f16", 2},
    [HRR_ELEMENT_BF16] = {"bf16", 2}, [HRR_ELEMENT_F32] = {"f32", 4},
    [HRR_ELEMENT_F64] = {"f64", 8},
};

const char *hrr_element_name(enum hrr_element_type type)
{
    return elements[type].name;
}

size_t hrr_element_size(enum hrr_element_type type)
{
    return elements[type].size;
}

static bool read_type(const char **text, enum hrr_element_type *type)
{
    for (*type = HRR_ELEMENT_F16; *type <= HRR_ELEMENT_F64; ++*type) {
        size_t length = strlen(elements[*type].name);

        if (strncmp(*text, elements[*type].name, length) == 0) {
            *text += length;
            return true;
        }
    }
    return false;
}

bool hrr_element_parse(const char *text, enum hrr_element_type *type)
{
    return read_type(&text, type) && !*text;
}

static bool read_bound(const char **text, double *bound)
{
    const char *first = *text + 1;
    char *end;

    if (**text != ':')
        return false;
    *bound = strtod(first, &end);
    *text = end;
    return end != first && isfinite(*bound) && *bound >= 0;
}

bool hrr_tolerance_parse(const char *text, struct hrr_tolerance *tolerance, struct hrr_error *error)
{
    struct hrr_tolerance parsed;
    const char *rest = text;

    if (!read_type(&rest, &parsed.type) || !read_bound(&rest, &parsed.absolute) ||
        !read_bound(&rest, &parsed.relative) || *rest) {
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "'%s' is not a tolerance: give f16, bf16, f32 or f64, an absolute bound "
                        "and a relative one, such as f32:1e-6:1e-4",
                        text);
    }
    *tolerance = parsed;
    return true;
}

double hrr_element_read(enum hrr_element_type type, const uint8_t *bytes)
{
    union {
        uint16_t bits;
        float f32;
        double f64;
    } element = {0};

    memcpy(&element, bytes, elements[type].size);
    switch (type) {
    case HRR_ELEMENT_F16:
        return hrr_half_to_float(element.bits);
    case HRR_ELEMENT_BF16:
        return hrr_bfloat_to_float(element.bits);
    case HRR_ELEMENT_F32:
        return element.f32;
    case HRR_ELEMENT_F64:
        return element.f64;
    default:
        return *bytes;
    }
}

static bool values_agree(const struct hrr_tolerance *tolerance, double expected, double actual)
{
    if (!isfinite(expected) || !isfinite(actual))
        return isnan(expected) && isnan(actual);
    return fabs(actual - expected) <= tolerance->absolute + tolerance->relative * fabs(expected);
}

static int32_t word_at(const uint8_t *bytes)
{
    int32_t word;

    memcpy(&word, bytes, sizeof word);
    return word;
}

/* As a float, such a word is below 1e-28, or a NaN that no arithmetic makes. A half is below 2e-5.
 */
static bool is_like_integer(enum hrr_element_type type, int32_t word)
{
    int32_t limit = elements[type].size < sizeof word ? 1 << 24 : 1 << 28;

    return word < limit && word > -(1 << 22);
}

/* The offset, within an element, of the word that holds its exponent. */
static size_t top_word(enum hrr_element_type type)
{
    return type == HRR_ELEMENT_F64 ? sizeof(int32_t) : 0;
}

/* Zeros could be either, so for them the actual data decides. */
static bool holds_integers(enum hrr_element_type type, const uint8_t *expected,
                           const uint8_t *actual, size_t size)
{
    size_t step = top_word(type) + sizeof(int32_t);
    bool is_zero = true;
    bool has_actual_float = false;

    for (size_t offset = top_word(type); offset + sizeof(int32_t) <= size; offset += step) {
        if (!is_like_integer(type, word_at(expected + offset)))
            return false;
        is_zero &= word_at(expected + offset) == 0;
        has_actual_float |= !is_like_integer(type, word_at(actual + offset));
    }
    return size >= step && !(is_zero && has_actual_float);
}

/* Halves near zero are too common for this to tell anything. */
static bool is_ambiguous(enum hrr_element_type type, const uint8_t *expected, const uint8_t *actual)
{
    return elements[type].size >= sizeof(int32_t) &&
           is_like_integer(type, word_at(expected + top_word(type))) &&
           is_like_integer(type, word_at(actual + top_word(type)));
}

/* Judges one element whose bytes differ. */
static void judge(const struct hrr_tolerance *tolerance, bool is_exact, const uint8_t *first,
                  const uint8_t *second, size_t offset, struct hrr_comparison *comparison)
{
    double expected = hrr_element_read(tolerance->type, first);
    double actual = hrr_element_read(tolerance->type, second);
    double distance = fabs(actual - expected);

    if (isfinite(distance) && distance > comparison->largest_error)
        comparison->largest_error = distance;
    if (!is_exact && values_agree(tolerance, expected, actual)) {
        comparison->tolerated++;
        comparison->ambiguous += is_ambiguous(tolerance->type, first, second);
    } else if (comparison->mismatches++ == 0) {
        comparison->first_offset = offset;
        comparison->expected = expected;
        comparison->actual = actual;
    }
}

bool hrr_tolerance_compare(const struct hrr_tolerance *tolerance, const void *expected,
                           const void *actual, size_t size, struct hrr_comparison *comparison)
{
    static const struct hrr_tolerance exact = {0};
    bool is_exact;

    *comparison = (struct hrr_comparison){0};
    if (size == 0 || memcmp(expected, actual, size) == 0)
        return true;
    is_exact = tolerance->type == HRR_ELEMENT_BYTE ||
               holds_integers(tolerance->type, expected, actual, size);
    for (size_t offset = 0; offset < size; offset += elements[tolerance->type].size) {
        const uint8_t *first = (const uint8_t *)expected + offset;
        const uint8_t *second = (const uint8_t *)actual + offset;

        if (tolerance->type == HRR_ELEMENT_BYTE || size - offset < elements[tolerance->type].size)
            tolerance = &exact;
        if (memcmp(first, second, elements[tolerance->type].size) != 0)
            judge(tolerance, is_exact, first, second, offset, comparison);
    }
    return comparison->mismatches == 0;
}
