# The program that the tests learn from. It plays 40 rounds, and ends.
#
# Each other file adds variables, functions, and the lines that call them in each round.

.intel_syntax noprefix
.code16

.macro each_round
    .text 0
.endm
.macro functions
    .text 1
.endm

# The labels of these two tell where the loader must fill in an address.
.macro api name
    .byte 0x9a
import.\name\().\@: .long 0
.endm
.macro call_far name
    .byte 0x9a
    .word \name
selector.\@: .word 0
.endm

.macro function name, locals=0
\name:
    push bp
    mov bp, sp
    .if \locals
        sub sp, \locals
    .endif
.endm
.macro return bytes=0
    leave
    retf \bytes
.endm
.macro return_near bytes=0
    leave
    ret \bytes
.endm
.macro push_address name
    push ds
    push offset \name
.endm
.macro push_far place
    push word ptr [\place+2]
    push word ptr [\place]
.endm
.macro store_far place
    mov [\place], ax
    mov [\place+2], dx
.endm
.macro in_first_round label
    cmp word ptr [round], 0
    jne \label
.endm

# The bytes in front of a variable keep it apart from its neighbour.
.macro variable name, value:vararg
    .data
    .space 4
\name: \value
.endm

.data
    .space 16
variable round, .word 0
variable kept, .space 10

functions
# Gives a new block of zeros in DX:AX.
function allocate
    push 0x42
    push 0
    push 64
    api GlobalAlloc
    push ax
    api GlobalLock
    return

each_round
start:
    api InitTask
    push di
    push 0
    api WaitEvent
    api InitApp
next_round:
    .include "signatures.s"
    .include "types.s"
    .include "objects.s"
    .include "drawing.s"
    .include "outside.s"
    .include "random.s"
    .include "tricks.s"
each_round
    inc word ptr [round]
    cmp word ptr [round], 40
    jb next_round
    mov ax, 0x4c00
    int 0x21
.data
    .space 16
