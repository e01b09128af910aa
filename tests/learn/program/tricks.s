# A card game and a square board, for the hunts on what is learned.

variable leader, .word 1
variable last, .word 4
variable players, .word 4
variable trumps, .word 1
variable tricks, .space 8
variable played, .space 8
functions
# Gives the suit of the card in AX, from 1 to 4, and leaves 0 in DX for an ace.
function suit_of
    add ax, 12
    xor dx, dx
    mov cx, 13
    div cx
    return_near

# Trumps beat the suit that was led, and an ace beats the king.
function trick_winner, 6
    mov bx, [leader]
    dec bx
    add bx, bx
    mov ax, [played+bx]
    call suit_of
    mov [bp-2], ax
    mov word ptr [bp-4], 0
    mov word ptr [bp-6], 0
    xor si, si
1:  mov bx, si
    add bx, bx
    mov ax, [played+bx]
    mov di, ax
    call suit_of
    test dx, dx
    jnz 2f
    add di, 13
2:  cmp ax, [bp-2]
    jne 3f
    add di, 100
3:  cmp ax, [trumps]
    jne 4f
    add di, 200
4:  cmp di, [bp-4]
    jle 5f
    mov [bp-4], di
    mov [bp-6], si
5:  inc si
    cmp si, [players]
    jl 1b
    mov bx, [bp-6]
    lea ax, [bx+1]
    mov [leader], ax
    dec ax
    jnz 6f
    mov ax, [players]
6:  mov [last], ax
    add bx, bx
    inc word ptr [tricks+bx]
    return

.macro lay_card seat, distance
    imul ax, [round], 23
    add ax, \distance
    xor dx, dx
    mov cx, 52
    div cx
    inc dx
    mov [played+2*\seat], dx
.endm
each_round
    lay_card 0, 0
    lay_card 1, 15
    lay_card 2, 2
    lay_card 3, 13
    imul ax, [round], 5
    shr ax, 2
    and ax, 3
    inc ax
    mov [trumps], ax
    call_far trick_winner

variable board_width, .word 8
variable board_height, .word 8
variable corner, .word 0
functions
function find_corner
    imul ax, [board_width], 100
    add ax, [board_height]
    mov [corner], ax
    return
each_round
    call_far find_corner
