"""Words that hold every opcode of every encoding, as AMD's manuals lay them out."""

VGPRS = 0x04020100
LONG_SOURCES = [VGPRS, 0x20100, 0x100, 0x80 << 18 | 0x20100, 0x100 | 2 << 9 | 4 << 18, 0]
PACKED_SOURCES = [0x18000000 | sources for sources in LONG_SOURCES[:3]]
SDWA, DPP, DPP8 = 0xF9, 0xFA, 0xE9
LATER_WORD = 0x36000000

# A first word, the position and the count of its opcodes, and later words that are often valid.
SCALAR = [(0x80000000, 23, 96, [0]), (0xB0000000, 23, 29, [0]), (0xBE800000, 8, 128, [0]),
          (0xBE8000C1, 8, 128, [0]), (0xBF000000, 16, 128, [0]), (0xBF800000, 16, 128, [0])]


def short_vector(*extensions):
    extension_words = {SDWA: [0, 0x00060600], DPP8: [LATER_WORD]}
    return [(first | source, shift, count, extension_words.get(source, [0]))
            for first, shift, count in ((0, 25, 62), (0x7E000000, 9, 128), (0x7C000000, 17, 256))
            for source in (0x100, 0, *extensions)]


def rdna(*extensions):
    with_dpp = [sources & ~0x1FF | code | LATER_WORD << 32
                for sources, code in zip(LONG_SOURCES, (DPP, DPP8, DPP)) if SDWA not in extensions]
    return [*SCALAR, *short_vector(*extensions),
            (0xD4000000, 16, 0x400, LONG_SOURCES + with_dpp), (0xD400007E, 16, 256, [0x20100]),
            (0xCC000000, 16, 128, [VGPRS, 0x04420900]),
            (0xCC004000, 16, 128, [*PACKED_SOURCES, 0x18000000 | VGPRS & ~0x1FF | DPP]),
            (0xD8000000, 18, 256, [0]), (0xD8020000, 18, 256, [0])]


# Each of X and Y reads the other's result, or one does, or neither.
DUAL = [(0xC8000000 | x << 22 | 0x103, 17, 19,
         [LATER_WORD << 32 | y for y in (0x03020103, 0x02020905, 0x03020902, 0x040608FF)])
        for x in range(14)]
ENCODINGS = {
    9: [*SCALAR, *short_vector(SDWA, DPP),
        (0xC0000000, 18, 256, [0]), (0xC0020000, 18, 256, [0]),
        (0xD0000000, 16, 0x2B0, LONG_SOURCES), (0xD3800000, 16, 128, [VGPRS]),
        (0xD3804000, 16, 128, PACKED_SOURCES),
        (0xD3AC0000, 80, 128, [0x20100 | 0xD3800800 << 32 | VGPRS << 64]),
        (0xD8000000, 17, 256, [0]), (0xD8010000, 17, 256, [0]), (0xDC000000, 18, 128, [0]),
        (0xDC004000, 18, 128, [0, 0x7F0000]), (0xDC008000, 18, 128, [0, 0x7F0000]),
        (0xE0000000, 18, 128, [0]), (0xE8000000, 15, 16, [0]), (0xF0000100, 18, 128, [0])],
    10: [*rdna(SDWA, DPP, DPP8), (0xF4000000, 18, 256, [0, 0xFA000000]),
         *((0xDC000000 | glc << 16 | segment << 14, 18, 128, [0, 0x7D0000, 0x7F0000])
           for glc in range(2) for segment in range(3)),
         (0xE0000000, 18, 256, [0]), (0xE0004000, 18, 256, [0]), (0xE8000000, 16, 8, [0, 1 << 21]),
         (0xF0000100, 18, 128, [0]), (0xF0000F12, 18, 128, [0x0705 << 32])],
    11: [*rdna(DPP, DPP8), *DUAL, (0xF4000000, 18, 256, [0, 0xF8000000]),
         *((0xDC000000 | glc << 14 | segment << 16, 18, 128, [0, 0x7C0000, 0xFC0000])
           for glc in range(2) for segment in range(3)),
         (0xE0000000, 18, 256, [0]), (0xE0004000, 18, 256, [0xC00000]), (0xE8000000, 15, 16, [0]),
         (0xF0000100, 18, 128, [0]), (0xF0000F09, 18, 128, [0x0705 << 32])],
    12: [*rdna(DPP, DPP8), *DUAL, (0xF4000000, 13, 64, [0, 0xF8000000]),
         *((0xEC000000 | segment << 24 | base, 14, 128, [0, 1 << 17, 1 << 20])
           for segment in range(3) for base in (0, 0x7C)),
         (0xC4000000, 14, 256, [0x800000, 0xC0900000]),
         *((first, 14, 128, [0x070503 << 32]) for first in (0xD0400000, 0xD3C00002, 0xE7C00002))],
}


def suits_llvm(word):
    """LLVM 22 crashes on the reserved value of SDWA's selects, and prints some literals and DPP
    patterns as if they were the codes of inline constants."""
    if any(128 <= word >> low & mask < 256
           for low, mask in ((32, 2**32 - 1), (40, 2**24 - 1), (64, 2**32 - 1), (72, 0x1FF))):
        return False
    if word & 0xFF00000000 in (DPP << 32, DPP8 << 32) and word >> 41 & 0x1FF == 0x80:
        return False
    return word & 0x800001FF != SDWA or all(word >> low & 7 != 7 for low in (40, 48, 56))


def opcode_words(generation, variations, rng):
    """Each opcode with plain operands, and with a few bits of those flipped."""
    for first, shift, count, rests in ENCODINGS[generation]:
        opcode_bits = range(shift, shift + (count - 1).bit_length())
        free = [bit for bit in (*range(23), *range(32, 64 if generation == 9 else 96))
                if bit not in opcode_bits]
        for number in range(count):
            for rest in rests:
                plain = first | number << shift | rest << 32
                yield from filter(
                    suits_llvm,
                    [
                        plain,
                        *(
                            plain ^ sum(1 << bit for bit in rng.sample(free, 4))
                            for _ in range(variations)
                        ),
                    ],
                )
