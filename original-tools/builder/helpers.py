"""Replaces the calls to bcc's arithmetic library with inline code or calls to our runtime.

A long's left operand and result are in BX:AX, and DI points at the right operand (or is the
shift count). For an int they are AX and BX. CX, DX and DI are free; SI is not.
"""

import re

from .model import BuildError, Line


def through_runtime(entry: str, result: str) -> str:
    return f"mov dx,bx; mov cx,[di]; mov bx,2[di]; push si; farcall {entry}; pop si; {result}"


def shift(step: str) -> str:
    return f"mov cx,di; jcxz @done; @again:; {step}; loop @again; @done:"


SIGNLESS = {
    "ladd": "add ax,[di]; adc bx,2[di]",
    "lsub": "sub ax,[di]; sbb bx,2[di]",
    "land": "and ax,[di]; and bx,2[di]",
    "lor": "or ax,[di]; or bx,2[di]",
    "leor": "xor ax,[di]; xor bx,2[di]",
    "lcom": "not ax; not bx",
    "lneg": "neg bx; neg ax; sbb bx,*0",
    "linc": "add word ptr [bx],*1; adc word ptr 2[bx],*0",
    "ldec": "sub word ptr [bx],*1; sbb word ptr 2[bx],*0",
    "lsl": shift("shl ax,*1; rcl bx,*1"),
    "lmul": through_runtime("LongMul", "mov bx,dx"),
}
INLINE = {
    **{name + suffix: code for name, code in SIGNLESS.items() for suffix in ("l", "ul")},
    "lsrl": shift("sar bx,*1; rcr ax,*1"),
    "lsrul": shift("shr bx,*1; rcr ax,*1"),
    "ldivl": through_runtime("LongDivide", "mov bx,dx"),
    "lmodl": through_runtime("LongDivide", "mov ax,cx"),
    "ldivul": through_runtime("LongDivideUnsigned", "mov bx,dx"),
    "lmodul": through_runtime("LongDivideUnsigned", "mov ax,cx"),
    "idiv_": "cwd; idiv bx",
    "idiv_u": "xor dx,dx; div bx",
    "imod": "cwd; idiv bx; mov ax,dx",
    "imodu": "xor dx,dx; div bx; mov ax,dx",
}

# A subtraction with borrow sets every flag but ZF for the whole long, so "x <= y" is asked
# as "x - y - 1 < 0". Each row: bcc's short and long jump, the comparison, the jump after it.
DIFFERENCE = "sub ax,[di]; sbb bx,2[di]"
DIFFERENCE_LESS_ONE = "stc; sbb ax,[di]; sbb bx,2[di]"
CONDITIONS = [
    ("je", "beq", f"{DIFFERENCE}; or ax,bx", "je"),
    ("jne", "bne", f"{DIFFERENCE}; or ax,bx", "jne"),
    ("jl", "blt", DIFFERENCE, "jl"),
    ("jge", "bge", DIFFERENCE, "jge"),
    ("jb", "blo", DIFFERENCE, "jb"),
    ("jae", "bhis", DIFFERENCE, "jae"),
    ("jle", "ble", DIFFERENCE_LESS_ONE, "jl"),
    ("jg", "bgt", DIFFERENCE_LESS_ONE, "jge"),
    ("jbe", "blos", DIFFERENCE_LESS_ONE, "jb"),
    ("ja", "bhi", DIFFERENCE_LESS_ONE, "jae"),
]
COMPARISONS = {jump: (code, new) for *jumps, code, new in CONDITIONS for jump in jumps}


def inline_helpers(code: list[Line]) -> list[Line]:
    code = list(code)
    result = []
    for index, line in enumerate(code):
        call = re.fullmatch(r"call ([a-zA-Z]\w{2,})", line.text)
        if not call:
            result.append(line)
            continue
        if call[1] in INLINE:
            inline = INLINE[call[1]].replace("@", f".helper{index}_")
        else:
            inline = comparison(call[1], code, index)
        result += [Line(text, line.place) for text in inline.split("; ")]
    return result


def comparison(helper: str, code: list[Line], index: int) -> str:
    """The code for the comparison at an index. Adjusts the jump that uses it."""
    user = next(i for i in range(index + 1, len(code)) if not code[i].text.startswith("lea sp,"))
    jump, _, target = code[user].text.partition(" ")
    if helper in ("ltstl", "ltstul") and jump in ("je", "beq", "jne", "bne"):
        return "or ax,bx"
    if helper in ("lcmpl", "lcmpul") and jump in COMPARISONS:
        inline, new_jump = COMPARISONS[jump]
        code[user] = Line(f"{new_jump} {target}", code[user].place)
        return inline
    raise BuildError(f"{code[index].place}: no replacement for bcc's {helper} before {jump}")
