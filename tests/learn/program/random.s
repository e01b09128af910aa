# C's random numbers. The seed is moved by words, and the two routines lie among the program's code.

variable state, .long 1
functions
function draw
    push word ptr [state+2]
    push word ptr [state]
    pop eax
    imul eax, eax, 214013
    add eax, 2531011
    push eax
    pop word ptr [state]
    pop ax
    mov [state+2], ax
    and ah, 0x7f
    return_near
function reseed
    mov ax, [bp+4]
    mov [state], ax
    mov word ptr [state+2], 0
    return_near

#> throw
#: fields state u32 rw, pips i16 rw
#: target generator = "microsoft-c"
variable pips, .word 0
functions
function throw
    call draw
    and ax, 7
    add [pips], ax
    return
each_round
    call_far throw

#> restart
#: fields state u32 w
#: target generator = "microsoft-c"
functions
function restart
    push word ptr [bp+6]
    call reseed
    return 2
each_round
    push word ptr [round]
    call_far restart
