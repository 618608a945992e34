"""Compares what our decoder makes of an instruction with the text that llvm-objdump gives it."""

import json
import re
import struct
from pathlib import Path

import harness
from isa.machine import TOOLS, assemble_object, llvm_options

LINE = r"^\t(\w+) *(.*?) *// [0-9A-F]+: ([0-9A-F]{8}(?: [0-9A-F]{8})*)"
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
       "row_newbcast": 0x150, "row_share": 0x150, "row_xmask": 0x160}
# Hints to caches, of which we have none. Atomics show the effect of glc in their operands.
IGNORED = {"glc", "slc", "scc", "sc0", "sc1", "nt", "nv", "gds", "da", "dlc", "scale_offset"}
IGNORED_FIELDS = "th scope dim".split()
FIELDS = ("clamp omod dpp_ctrl row_mask bank_mask bound_ctrl cbsz abid blgp offset idxen offen lds "
          "dmask unorm dpp8 fi").split()
NO_EFFECT = r"s_(wait|delay|version|clause|.*prefetch)|global_(inv|wb)"
SYMBOLIC = re.compile(r"(hwreg|sendmsg|gpr_idx|swizzle)\([^)]*\)|\bat\d+")


def disassemble(path, arch, line=LINE):
    """The instructions, as (mnemonic, operands, words)."""
    text = harness.run(["llvm-objdump-22", "-d", *llvm_options(arch), path]).stdout
    return [found for found in re.findall(line, text, re.MULTILINE) if found[0] != "v_illegal"]


def disassemble_words(texts, arch, folder):
    """The instruction that each text of hexadecimal words starts with, if LLVM finds it valid."""
    source = "".join(
        f"at{i}: .long 0x{text.replace(' ', ', 0x')}\n" for i, text in enumerate(texts)
    )
    found = disassemble(assemble_object(source, arch, folder), arch, f":\n{LINE}(?!.*;)")
    return [entry for entry in found if "/*" not in entry[1]]


def decode_bytes(codes, arch, folder):
    """The parts that we make of the instruction that each starts with."""
    path = Path(folder, "words")
    path.write_bytes(b"".join(code[:16].ljust(16, b"\0") for code in codes))
    return harness.run([TOOLS / "isa-describe", arch, path]).json_lines()


def decode(instructions, arch, folder):
    return decode_bytes([b"".join(bytes.fromhex(word)[::-1] for word in words.split())
                         for _, _, words in instructions], arch, folder)


def constant_matches(text, code, value):
    if text in CODES:
        return code == CODES[text] or code == 255 and is_float(value, CODES[text])
    number = int(text.removeprefix("lit(").removesuffix(")"), 0)
    if code in FLOATS:
        return is_float(number, code)
    if code == 0:
        return number % 2**16 == value % 2**16
    return any(number % 2**bits in (value % 2**bits, value >> 32 or None) for bits in (32, 16))


def is_float(bits, code):
    forms = [int.from_bytes(struct.pack(kind, FLOATS[code]), "little") for kind in "efd"]
    return bits in (*forms, forms[1] >> 16)


def operand_matches(text, operand, any_width):
    kind, index, words, value, shift, _, *modifiers = operand
    found = [0, 0, 0]
    for position, pattern in ((0, r"sext\((.*)\)"), (2, r"neg\((.*)\)"), (2, r"-([a-z|].*)"),
                              (1, r"\|(.*)\|")):
        if match := re.fullmatch(pattern, text):
            text, found[position] = match[1], 1
    if found != modifiers:
        return False
    if text.endswith((".l", ".h")):
        if shift != 16 * text.endswith(".h"):
            return False
        text = text[:-2]
    if text == "null":
        return (kind, index) == ("s", 128) or (kind, value) == ("constant", 0)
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
            if name not in IGNORED_FIELDS:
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
    elif re.match(r"v_(smfmac|swmmac)", name):
        order = [destination, a, b, d]
    elif name == "v_dual_cndmask_b32":
        order = [destination, a, b]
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
        elif name == "dpp8":
            lanes = sum(lane << 3 * i for i, lane in enumerate(json.loads(value)))
            fields |= {
                "dpp8": 1,
                "dpp_ctrl": lanes,
                "row_mask": 15,
                "bank_mask": 15,
                "bound_ctrl": 1,
            }
        elif name in ("mul", "div"):
            fields["omod"] = 3 if name == "div" else int(value) // 2
        elif name in ("offset0", "offset1"):
            fields["offset"] = fields.get("offset", 0) + (int(value) << 8 * int(name[-1]))
        elif name == "neg":
            fields["blgp"] = bit_list(value)
        elif name in FIELDS:
            fields[name] = None if value == "?" else int(value, 0)
        elif not re.fullmatch("op_sel.*|neg_..|.*_sel|dst_unused|index_key|bitop3", name):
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
    bits = {key: bit_list(modifiers[key]) if key in modifiers else None
            for key in ("op_sel", "op_sel_hi", "neg_lo", "neg_hi")}
    count = sum(source[0] != "absent" for source in sources[:3])
    if re.match(r"v_pk_(?!fmac)|v_dot\d_[iuf]32|v_fma_mix|v_s?wmma", name):
        defaults = {"op_sel": int(modifiers.get("index_key", 0))}
        if "wmma" not in name:
            defaults["op_sel_hi"] = 0 if "mix" in name else 7
        if "mix" not in name:
            defaults |= {"neg_lo": 0, "neg_hi": 0}
        count = min(count, 2) if "dot" in name else count
        return all(((default if bits[key] is None else bits[key]) ^ ours.get(key, 0))
                   % 2**count == 0 for key, default in defaults.items())
    if "bitop3" in name and sources[3][3] != int(modifiers.get("bitop3", "0"), 0):
        return False
    if "byte_sel" in modifiers:
        return (destination if "_sr_" in name else sources[0])[4] == 8 * int(modifiers["byte_sel"])
    if re.match("v_permlanex?16_(b32|var)", name):
        return True
    *of_sources, of_destination = json.loads(modifiers.get("op_sel", "[0]")) + [0] * ("cmp" in name)
    op_sel = bit_list(str(of_sources)) | of_destination << 3
    if name == "v_fmac_f16":
        op_sel = op_sel & ~4 | of_destination << 2
    chosen = sum(op[4] // 16 << i for i, op in enumerate((*sources[:3], destination)) if op[5] != 8)
    chosen |= sum(op[4] // 8 << i for i, op in ((0, sources[0]), (2, destination)) if op[5] == 8)
    return op_sel == chosen or not bits["op_sel"] and ours["names_halves"]


def take_extras(name, words, modifiers, ours):
    """Moves what LLVM writes among the operands, or leaves out, to where we have it."""
    operands = ours["operands"]
    ours["names_halves"] = any(re.search(r"\.[lh]\b", word) for word in words)
    if re.match(r"s_(load|store|atomic|buffer)", name):
        if re.match("-?[0-9]", words[-1]):
            modifiers["offset"] = words.pop()
        elif words[-1] == "null":
            words.pop()
    if name.startswith("image") and words[1].startswith("["):
        named = [int(number) for number in re.findall(r"\d+", words[1])][:4]
        words[1] = f"v{named[0]}" if named == ours["coordinates"][:len(named)] else "null"
    if re.match("v_permlanex?16_(b32|var)", name):
        flags = json.loads(modifiers.get("op_sel", "[0,0]"))
        modifiers |= {"fi": str(flags[0]), "bound_ctrl": str(flags[1])}
    if re.match("v_permlane.._swap", name):
        modifiers.clear()
    if "_load_lds_" in name:
        modifiers["lds"] = "1"
    for i in range(3 * ("_mix" in name)):
        operands[2 + i][4] = 0
    if re.match(r"v_dot\d_[iuf]32", name):
        operands[4][7:9] = 0, 0


def part_disagreement(name, text, ours):
    if ours["name"] != name:
        return "name"
    if ours.get("refused") or re.match(NO_EFFECT, name):
        return None
    words, modifiers = split(text)
    take_extras(name, words, modifiers, ours)
    order = in_text_order(name, ours["operands"], len(words))
    if len(order) != len(words) or not all(
        word == "?"
        or operand_matches(word, operand, name.startswith("image") and (i == 1 or ", [" in text))
        for i, (word, operand) in enumerate(zip(words, order))
    ):
        return "operands"
    fields = expected_fields(modifiers)
    if any(fields.get(key, 0) not in (None, ours.get(key, 0)) for key in FIELDS):
        return "modifiers"
    return None if selections_match(name, modifiers, ours) else "selections"


def dual_disagreement(texts, parts):
    """No part may read a register that an earlier one has written."""
    for i, part in enumerate(parts[:2]):
        if any(source[:2] == earlier["operands"][0][:2]
               for earlier in parts[:i] for source in part["operands"][2:]):
            return "order"
    if len(parts) == 3:
        parts[0]["operands"][0] = parts.pop()["operands"][0]
    problems = [[part_disagreement(*text.split(" ", 1), part) for text, part in zip(texts, order)]
                for order in (parts, parts[::-1])]
    return None if [None, None] in problems else next(filter(None, problems[0]))


def scaled_disagreement(name, text, parts):
    """The scales are the last two operands, and op_sel with op_sel_hi chooses a byte of each."""
    words, modifiers = split(text)
    low, high = (json.loads(modifiers.get(key, "[0,0]")) for key in ("op_sel", "op_sel_hi"))
    for i, scale in enumerate(parts[0]["operands"][2:4]):
        if not operand_matches(words[4 + i], scale, False) or scale[4] != 8 * low[i] + 16 * high[i]:
            return "scales"
    parts[1]["abid"] = 0
    rest = [f"{key}:{value}" for key, value in modifiers.items() if "op_sel" not in key]
    return part_disagreement(name, " ".join(words[:4] + rest), parts[1])


def is_refused(parts):
    return "refused" in parts[0]


def disagreement(instruction, parts):
    """What differs, or None. Of an instruction that we refuse, only the name counts."""
    mnemonic, text, words = instruction
    name = re.sub("(_e32|_e64)?(_sdwa|_dpp)?$", "", mnemonic)
    if is_refused(parts):
        return None if name in [part["name"] for part in parts] else "name"
    if parts[-1]["size"] != 4 * len(words.split()):
        return "size"
    if name.startswith("v_dual_"):
        return dual_disagreement(f"{name} {text}".split(" :: "), parts)
    if name.startswith("v_mfma_scale"):
        return scaled_disagreement(name, text, parts)
    return part_disagreement(name, text, parts[0])
