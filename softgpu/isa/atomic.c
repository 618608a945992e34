/* The atomic operations. They are atomic on the host too, as other threads share the memory. */
#include "softgpu/isa/transfer.h"

#include "softgpu/isa/float_math.h"

static double float_value(uint64_t bits, uint32_t size)
{
    return size == 8 ? f64_from_bits(bits) : f32_from_bits((u32)bits);
}

/* A sum of floats rounds the same way whether or not it passes through a double. */
static uint64_t float_bits(double value, uint32_t size)
{
    return size == 8 ? f64_to_bits(value) : f32_to_bits((f32)value);
}

static uint32_t add_halves(uint64_t a, uint64_t b)
{
    return f16_to_bits(f16_from_bits((u32)a) + f16_from_bits((u32)b));
}

static uint32_t add_bfloats(uint64_t a, uint64_t b)
{
    return bf16_to_bits(bf16_from_bits((u32)a) + bf16_from_bits((u32)b));
}

static bool is_less_signed(uint64_t a, uint64_t b, uint32_t size)
{
    return hrr_isa_sign_extend(a, 8 * size) < hrr_isa_sign_extend(b, 8 * size);
}

static uint64_t combine(enum hrr_isa_atomic operation, uint32_t size, uint64_t old, uint64_t first,
                        uint64_t second)
{
    switch (operation) {
    case ATOMIC_SWAP:
        return first;
    case ATOMIC_COMPARE_SWAP:
        return old == second ? first : old;
    case ATOMIC_COMPARE_SWAP_FLOAT:
        return float_value(old, size) == float_value(second, size) ? first : old;
    case ATOMIC_ADD:
        return old + first;
    case ATOMIC_SUBTRACT:
        return old - first;
    case ATOMIC_SUBTRACT_FROM:
        return first - old;
    case ATOMIC_SUBTRACT_OR_ZERO:
        return old >= first ? old - first : 0;
    case ATOMIC_SUBTRACT_OR_KEEP:
        return old >= first ? old - first : old;
    case ATOMIC_MIN_SIGNED:
        return is_less_signed(first, old, size) ? first : old;
    case ATOMIC_MIN_UNSIGNED:
        return LESSER(old, first);
    case ATOMIC_MAX_SIGNED:
        return is_less_signed(old, first, size) ? first : old;
    case ATOMIC_MAX_UNSIGNED:
        return GREATER(old, first);
    case ATOMIC_AND:
        return old & first;
    case ATOMIC_OR:
        return old | first;
    case ATOMIC_XOR:
        return old ^ first;
    case ATOMIC_INCREMENT:
        return old >= first ? 0 : old + 1;
    case ATOMIC_DECREMENT:
        return old == 0 || old > first ? first : old - 1;
    case ATOMIC_MASK_OR:
        return (old & ~first) | second;
    case ATOMIC_WRAP:
        return old >= first ? old - first : old + second;
    case ATOMIC_COMPARE_STORE:
        return old == first ? second : old;
    case ATOMIC_COMPARE_STORE_FLOAT:
        return float_value(old, size) == float_value(first, size) ? second : old;
    case ATOMIC_ADD_FLOAT:
        return float_bits(float_value(old, size) + float_value(first, size), size);
    case ATOMIC_MIN_FLOAT:
        return float_bits(f64_min(float_value(old, size), float_value(first, size)), size);
    case ATOMIC_MAX_FLOAT:
        return float_bits(f64_max(float_value(old, size), float_value(first, size)), size);
    case ATOMIC_ADD_HALVES:
        return add_halves(old, first) | add_halves(old >> 16, first >> 16) << 16;
    case ATOMIC_ADD_BFLOATS:
        return add_bfloats(old, first) | add_bfloats(old >> 16, first >> 16) << 16;
    }
    return old;
}

uint64_t hrr_isa_atomic_apply(enum hrr_isa_atomic operation, void *host, uint32_t size,
                              uint64_t first, uint64_t second)
{
    uint64_t old_pair;
    uint32_t old_word;

    if (size == 8) {
        old_pair = __atomic_load_n((uint64_t *)host, __ATOMIC_RELAXED);
        while (!__atomic_compare_exchange_n((uint64_t *)host, &old_pair,
                                            combine(operation, size, old_pair, first, second), true,
                                            __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
            ;
        return old_pair;
    }
    old_word = __atomic_load_n((uint32_t *)host, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n((uint32_t *)host, &old_word,
                                        (uint32_t)combine(operation, size, old_word, first, second),
                                        true, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))
        ;
    return old_word;
}
