! The functions of borland.h, and memcpy: far, with C's convention, around the runtime's entries.

FIRST = 6
SECOND = 8
THIRD = 10

MACRO begin
	push	bp
	mov	bp,sp
	push	si
	push	di
MEND

MACRO return
	pop	di
	pop	si
	pop	bp
	retf
MEND

MACRO load_left
	mov	bx,?1[bp]
	mov	ax,[bx]
	mov	dx,4[bx]
	mov	bx,2[bx]
MEND

MACRO load_right
	mov	di,?1[bp]
	mov	cx,[di]
	mov	si,2[di]
	mov	di,4[di]
MEND

MACRO store_result
	mov	di,FIRST[bp]
	mov	[di],ax
	mov	2[di],bx
	mov	4[di],dx
MEND

export _real_add
_real_add:
	begin
	load_left(SECOND)
	load_right(THIRD)
	farcall	RealAdd
	store_result
	return

export _real_sub
_real_sub:
	begin
	load_left(SECOND)
	load_right(THIRD)
	farcall	RealSub
	store_result
	return

export _real_mul
_real_mul:
	begin
	load_left(SECOND)
	load_right(THIRD)
	farcall	RealMul
	store_result
	return

export _real_div
_real_div:
	begin
	load_left(SECOND)
	load_right(THIRD)
	farcall	RealDiv
	store_result
	return

export _real_sqr
_real_sqr:
	begin
	load_left(SECOND)
	farcall	RealSqr
	store_result
	return

export _real_sqrt
_real_sqrt:
	begin
	load_left(SECOND)
	farcall	RealSqrt
	store_result
	return

export _real_compare
_real_compare:
	begin
	load_left(FIRST)
	load_right(SECOND)
	farcall	RealCompare
	mov	ax,#0
	je	.ordered
	sbb	ax,ax
	or	al,#1
.ordered:
	return

export _real_from_long
_real_from_long:
	begin
	mov	ax,SECOND[bp]
	mov	dx,SECOND+2[bp]
	farcall	RealFromLong
	store_result
	return

export _real_round
_real_round:
	begin
	load_left(FIRST)
	farcall	RealRound
	return

export _real_trunc
_real_trunc:
	begin
	load_left(FIRST)
	farcall	RealTrunc
	return

export _random_below
_random_below:
	begin
	push	FIRST[bp]
	farcall	RandomBelow
	return

export _random_real
_random_real:
	begin
	farcall	RandomReal
	store_result
	return

! bcc copies large structures with this.
export _memcpy
_memcpy:
	begin
	mov	ax,ds
	mov	es,ax
	mov	di,FIRST[bp]
	mov	si,SECOND[bp]
	mov	cx,THIRD[bp]
	mov	ax,di
	cld
	rep
	movsb
	return
