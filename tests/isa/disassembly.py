"""Compares what our decoder makes of an instruction with the text that llvm-objdump gives it."""

import json
import re
import struct
from pathlib import Path

import harness
from isa.machine import TOOLS

LINE = r"^\t(\w+) *(.*?) *// [0-9A-F]+: ([0-9A-F]{8})(?: ([0-9A-F]{8}))?"
PAIRS = {"flat_scratch": 102, "xnack_mask": 104, "vcc": 106, "exec": 126}
REGISTERS = ({name: (index, 2) for name, index in PAIRS.items()} | {"m0": (124, 1)}
             | {f"{name}_{half}": (index + i, 1) for name, index in PAIRS.items()
                for i, half in enumerate(("lo", "hi"))})
BANKS = {"s": ("s", 0), "ttmp": ("s", 108), "v": ("v", 0), "a": ("v", 256)}
CODES = {"src_shared_base": 235, "src_shared_limit": 236, "src_private_base": 237,
         "src_private_limit": 238, "src_vccz": 251, "src_execz": 252, "src_scc": 253,
         "0.5": 240, "-0.5": 241, "1.0": 242, "-1.0": 243, "2.0": 244, "-2.0": 245, "4.0": 246,
         "-4.0": 247, "0.15915494": 248, "0.15915494309189532": 248}
FLOATS = dict(zip(range(240, 249), (0.5, -0.5, 1, -1, 2, -2, 4, -4, 0.15915494)))
SELECTS = {"DWORD": [0, 0], "WORD_0": [0, 16], "WORD_1": [16, 16],
           **{f"BYTE_{i}": [8 * i, 8] for i in range(4)}}
DPP = {"row_shl": 0x100, "row_shr": 0x110, "row_ror": 0x120, "wave_shl": 0x12F, "wave_rol": 0x133,
       "wave_shr": 0x137, "wave_ror": 0x13B, "row_mirror": 0x13F, "row_half_mirror": 0x140,
       "row_newbcast": 0x150}
# Hints to caches, of which we have none. Atomics show the effect of glc in their operands.
IGNORED = {"glc", "slc", "scc", "sc0", "sc1", "nt", "nv", "gds", "da"}
FIELDS = ("clamp omod dpp_ctrl row_mask bank_mask bound_ctrl cbsz abid blgp offset idxen offen lds "
          "dmask unorm").split()
SYMBOLIC = re.compile(r"(hwreg|sendmsg|gpr_idx|swizzle)\([^)]*\)|\w+cnt\(\d+\)|\bat\d+")


def disassemble(path, arch, line=LINE):
    """The instructions, as (mnemonic, operands, first word, second word or "")."""
    text = harness.run(["llvm-objdump-19", "-d", f"--mcpu={arch}", path]).stdout
    return re.findall(line, text, re.MULTILINE)


def decode(instructions, arch, folder):
    words = Path(folder, "words")
    words.write_bytes(b"".join(struct.pack("<2I", int(first, 16), int(second or "0", 16))
                               for _, _, first, second in instructions))
    return harness.run([TOOLS / "isa-describe", arch, words]).json_lines()


def constant_matches(text, code, value):
    if text in CODES:
        return code == CODES[text] or code == 255 and is_float(value, CODES[text])
    number = int(text, 0)
    if code in FLOATS:
        return is_float(number, code)
    if code == 0:
        return number % 2**16 == value % 2**16
    return any(number % 2**bits in (value % 2**bits, value >> 32 or None) for bits in (32, 16))


def is_float(bits, code):
    return any(bits == int.from_bytes(struct.pack(kind, FLOATS[code]), "little") for kind in "efd")


def operand_matches(text, operand, any_width):
    kind, index, words, value, _, _, *modifiers = operand
    found = [0, 0, 0]
    for position, pattern in ((0, r"sext\((.*)\)"), (2, r"neg\((.*)\)"), (2, r"-([a-z|].*)"),
                              (1, r"\|(.*)\|")):
        if match := re.fullmatch(pattern, text):
            text, found[position] = match[1], 1
    if found != modifiers:
        return False
    if match := re.fullmatch(r"(s|v|a|ttmp)\[?(\d+)(?::(\d+)\])?", text):
        bank, base = BANKS[match[1]]
        count = words if any_width else int(match[3] or match[2]) - int(match[2]) + 1
        return (kind, index, words) == (bank, base + int(match[2]), count)
    if text in REGISTERS:
        return (kind, index, words) == ("s", *REGISTERS[text])
    return kind in ("constant", "status") and constant_matches(text, index, value)


def split(text):
    """Into operands, and a table of modifiers."""
    operands, modifiers = [], {}
    for word in re.findall(r"(?:[^\s,\[]|\[[^]]*\])+", SYMBOLIC.sub("?", text)):
        name, _, value = word.partition(":")
        if "[" not in name and (value or re.fullmatch("clamp|idxen|offen|lds|unorm|row_.*", name)):
            modifiers[name] = value or "1"
        elif word != "off" and word not in IGNORED:
            operands.append(word)
    return operands, modifiers


def in_text_order(name, operands, count):
    destination, mask, a, b, c, d = operands
    if name.startswith(("buffer_", "image_")):
        order = [b if b[0] != "absent" else destination, a, c, d]
    elif re.match(r"s_(load|store|atomic|buffer)", name):
        order = [b if b[0] != "absent" else destination, c, d]
    elif name.startswith("s_setreg"):
        order = [b, a]
    elif re.match(r"s_(cmovk|addk|mulk)", name):
        order = [destination, b]
    else:
        order = [destination, mask, a, b, c]
    order = [operand for operand in order if operand[0] != "absent"]
    if len(order) == count + 1 and (
        order[-1][:3] == destination[:3] or order[-1][:2] == ["constant", 0]
    ):
        order.pop()  # a destination that is read too, or an immediate that has no use
    return order


def bit_list(text):
    return sum(bit << i for i, bit in enumerate(json.loads(text)))


def expected_fields(modifiers):
    fields = {}
    for name, value in modifiers.items():
        if name in DPP:
            fields["dpp_ctrl"] = DPP[name] + int(value)
        elif name == "row_bcast":
            fields["dpp_ctrl"] = {"15": 0x142, "31": 0x143}[value]
        elif name == "quad_perm":
            fields["dpp_ctrl"] = sum(lane << 2 * i for i, lane in enumerate(json.loads(value)))
        elif name in ("mul", "div"):
            fields["omod"] = 3 if name == "div" else int(value) // 2
        elif name in ("offset0", "offset1"):
            fields["offset"] = fields.get("offset", 0) + (int(value) << 8 * int(name[-1]))
        elif name == "neg":
            fields["blgp"] = bit_list(value)
        elif name in FIELDS:
            fields[name] = None if value == "?" else int(value, 0)
        elif not re.fullmatch("op_sel.*|neg_..|.*_sel|dst_unused", name):
            raise ValueError(f"unknown modifier {name}")
    return fields


def selections_match(name, modifiers, ours):
    destination, _, *sources = ours["operands"]
    if "src0_sel" in modifiers:
        unused = ["PAD", "SEXT", "PRESERVE"][ours.get("dst_unused", 0)]
        return all(
            operand[4:6] == SELECTS[modifiers[key]]
            for key, operand in zip(("dst_sel", "src0_sel", "src1_sel"), (destination, *sources))
            if key in modifiers
        ) and modifiers.get("dst_unused", unused).endswith(unused)
    count = sum(source[0] != "absent" for source in sources[:3])
    if re.match(r"v_pk_(?!fmac)|v_dot\d_|v_fma_mix", name):
        defaults = {"op_sel": 0, "op_sel_hi": 0 if "mix" in name else 7, "neg_lo": 0, "neg_hi": 0}
        if "mix" in name:
            del defaults["neg_lo"], defaults["neg_hi"]
        return all(((bit_list(modifiers[key]) if key in modifiers else default) ^ ours.get(key, 0))
                   % 2**count == 0 for key, default in defaults.items())
    halves = [operand[4] // 16 for operand in (*sources[:count], destination)]
    return halves == json.loads(modifiers["op_sel"]) if "op_sel" in modifiers else not any(halves)


def disagreement(instruction, ours):
    """What differs, or None. Of an instruction that we refuse, only the name counts."""
    mnemonic, text, _, second = instruction
    name = re.sub("_(e32|e64|sdwa|dpp)$", "", mnemonic)
    if ours["name"] != name:
        return "name"
    if ours.get("refused"):
        return None
    if ours["size"] != (8 if second else 4):
        return "size"
    words, modifiers = split(text)
    if name == "s_waitcnt":
        words = ["?"]
    if re.match(r"s_(load|store|atomic|buffer)", name) and re.match("-?[0-9]", words[-1]):
        modifiers["offset"] = words.pop()
    for i in range(3 * ("_mix" in name)):
        ours["operands"][2 + i][7:9] = (ours.get(key, 0) >> i & 1 for key in ("neg_hi", "neg_lo"))
    order = in_text_order(name, ours["operands"], len(words))
    if len(order) != len(words) or not all(
            word == "?" or operand_matches(word, operand, name.startswith("image") and i == 1)
            for i, (word, operand) in enumerate(zip(words, order))):
        return "operands"
    fields = expected_fields(modifiers | ({"lds": "1"} if "_load_lds_" in name else {}))
    if any(fields.get(key, 0) not in (None, ours.get(key, 0)) for key in FIELDS):
        return "modifiers"
    return None if selections_match(name, modifiers, ours) else "selections"
