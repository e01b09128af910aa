! Borland Pascal 7's six-byte Real: the four operations, Sqr, Sqrt and comparison.
! The left operand and the result are in DX:BX:AX, the right operand is in DI:SI:CX. The low
! byte is the exponent and the top bit the sign. Only BP is preserved.
!
! While an operation runs, those registers hold 48-bit significands whose low byte is guard
! bits, and BP holds the result's sign (bit 15) and its exponent plus BIAS (bits 0 to 11).

BIAS = $400
OPPOSITE_SIGNS = $4000

export RealAdd
RealAdd:
	call	add_reals
	retf

export RealSub
RealSub:
	call	subtract_reals
	retf

export RealSqr
RealSqr:
	mov	cx,ax
	mov	si,bx
	mov	di,dx
	call	multiply_reals
	retf

export RealMul
RealMul:
	call	multiply_reals
	retf

export RealDiv
RealDiv:
	call	divide_reals
	retf

! Leaves the flags of an unsigned comparison. Signs come first, even between zeros.
export RealCompare
RealCompare:
	test	dx,dx
	js	.left_negative
	test	di,di
	jns	.magnitudes
.signs_differ:
	cmp	di,dx
	retf
.left_negative:
	test	di,di
	jns	.signs_differ
	xchg	ax,cx
	xchg	bx,si
	xchg	dx,di
.magnitudes:
	cmp	al,cl
	jne	.compared
	test	al,al
	jz	.compared
	cmp	dx,di
	jne	.compared
	cmp	bx,si
	jne	.compared
	cmp	ah,ch
.compared:
	retf

! Newton's iteration, until a step is 20 binary places smaller than the first guess.
ARGUMENT = -6
STEP_LIMIT = -8
ROOT = -14

export RealSqrt
RealSqrt:
	test	al,al
	jz	.root_found
	test	dx,dx
	js	invalid_operation
	push	bp
	mov	bp,sp
	push	dx
	push	bx
	push	ax
	shr	al,#1
	add	al,#64
	mov	cl,al
	sub	cl,#20
	push	cx
	push	dx
	push	bx
	push	ax
.refine:
	mov	ax,ARGUMENT[bp]
	mov	bx,ARGUMENT+2[bp]
	mov	dx,ARGUMENT+4[bp]
	mov	cx,ROOT[bp]
	mov	si,ROOT+2[bp]
	mov	di,ROOT+4[bp]
	call	divide_reals
	mov	cx,ROOT[bp]
	mov	si,ROOT+2[bp]
	mov	di,ROOT+4[bp]
	call	add_reals
	dec	al
	pop	cx
	pop	si
	pop	di
	push	dx
	push	bx
	push	ax
	call	subtract_reals
	cmp	al,STEP_LIMIT[bp]
	jae	.refine
	pop	ax
	pop	bx
	pop	dx
	leave
.root_found:
	retf

subtract_reals:
	xor	di,#$8000
add_reals:
	test	cl,cl
	jz	.left_is_sum
	cmp	al,cl
	jae	.left_is_major
	xchg	ax,cx
	xchg	bx,si
	xchg	dx,di
	test	cl,cl
	jz	.left_is_sum
.left_is_major:
	neg	cl
	add	cl,al
	cmp	cl,#41
	jb	.overlapping
.left_is_sum:
	ret
.overlapping:
	push	bp
	mov	bp,dx
	and	bp,#$8000
	xor	di,bp
	jns	.signs_noted
	or	bp,#OPPOSITE_SIGNS
.signs_noted:
	xchg	al,cl			! AL counts the exponent gap down to 0
	add	bp,cx			! these three move CL into BP
	xor	cl,cl
	sub	bp,cx
	add	bp,#BIAS
	or	dh,#$80
	or	di,#$8000
.align_words:
	cmp	al,#16
	jb	.align_bits
	mov	cx,si
	mov	si,di
	xor	di,di
	sub	al,#16
	jmp	.align_words
.align_bits:
	test	al,al
	jz	.aligned
.next_bit:
	shr	di,#1
	rcr	si,#1
	rcr	cx,#1
	dec	al
	jnz	.next_bit
.aligned:
	test	bp,#OPPOSITE_SIGNS
	jnz	.difference
	add	ax,cx
	adc	bx,si
	adc	dx,di
	jnc	finish_real
	rcr	dx,#1
	rcr	bx,#1
	rcr	ax,#1
	inc	bp
	jmp	finish_real
.difference:
	sub	ax,cx
	sbb	bx,si
	sbb	dx,di
	jnc	.not_negative
	xor	bp,#$8000
	not	dx
	not	bx
	neg	ax
	sbb	bx,#-1
	sbb	dx,#-1
.not_negative:
	mov	cx,ax
	or	cx,bx
	or	cx,dx
	jz	.vanished
.normalize:
	test	dx,dx
	js	finish_real
	add	ax,ax
	adc	bx,bx
	adc	dx,dx
	dec	bp
	test	bp,#$FF			! underflow is decided before rounding
	jnz	.normalize
	jmp	.vanished

! Normalizes by at most one bit, rounds, packs, and pops the caller's BP.
finish_real:
	test	dx,dx
	js	.round
	add	ax,ax
	adc	bx,bx
	adc	dx,dx
	dec	bp
.round:
	add	ax,#128
	adc	bx,#0
	adc	dx,#0
	adc	bp,#0			! a carry leaves the fraction all zeros
	mov	cx,bp
	and	cx,#$FFF
	sub	cx,#BIAS
	jle	.vanished
	test	ch,ch
	jnz	overflow
	mov	al,cl
	and	dh,#$7F
	and	bp,#$8000
	or	dx,bp
	pop	bp
	ret
.vanished:
	pop	bp
clean_zero:
	xor	ax,ax
	xor	bx,bx
	xor	dx,dx
	ret

! The significands' words in the frames of multiply_reals and divide_reals.
RIGHT_LOW = -2
RIGHT_MIDDLE = -4
LEFT_LOW = -6
LEFT_MIDDLE = -8
LEFT_HIGH = -10
RIGHT_HIGH = -6

! Sums the nine partial products column by column, in three registers that take turns.
multiply_reals:
	test	al,al
	jz	clean_zero
	test	cl,cl
	jz	clean_zero
	push	bp
	mov	bp,dx
	xor	bp,di
	and	bp,#$8000
	add	bp,ax
	add	bp,cx
	xor	al,al
	xor	cl,cl
	sub	bp,ax
	sub	bp,cx
	add	bp,#BIAS-128
	push	bp
	mov	bp,sp
	or	dh,#$80
	or	di,#$8000
	push	cx
	push	si
	push	ax
	push	bx
	push	dx

	mul	cx
	mov	bx,dx
	xor	cx,cx

	mov	ax,LEFT_LOW[bp]
	mul	si
	xor	si,si
	add	bx,ax
	adc	cx,dx
	mov	ax,LEFT_MIDDLE[bp]
	mul	word ptr RIGHT_LOW[bp]
	add	bx,ax
	adc	cx,dx
	adc	si,#0

	xor	bx,bx
	mov	ax,LEFT_LOW[bp]
	mul	di
	add	cx,ax
	adc	si,dx
	adc	bx,#0
	mov	ax,LEFT_MIDDLE[bp]
	mul	word ptr RIGHT_MIDDLE[bp]
	add	cx,ax
	adc	si,dx
	adc	bx,#0
	mov	ax,LEFT_HIGH[bp]
	mul	word ptr RIGHT_LOW[bp]
	add	cx,ax
	adc	si,dx
	adc	bx,#0

	xor	cx,cx
	mov	ax,LEFT_MIDDLE[bp]
	mul	di
	add	si,ax
	adc	bx,dx
	adc	cx,#0
	mov	ax,LEFT_HIGH[bp]
	mul	word ptr RIGHT_MIDDLE[bp]
	add	si,ax
	adc	bx,dx
	adc	cx,#0

	mov	ax,LEFT_HIGH[bp]
	mul	di
	add	bx,ax
	adc	dx,cx
	mov	ax,si
	leave
	jmp	finish_real

! Long division in base 65536. The remainder is in SI:BX:CX and the current digit in DI.
divide_reals:
	test	cl,cl
	jz	division_by_zero
	test	al,al
	jz	clean_zero
	push	bp
	mov	bp,dx
	xor	bp,di
	and	bp,#$8000
	add	bp,ax
	sub	bp,cx
	xor	al,al
	xor	cl,cl
	sub	bp,ax
	add	bp,cx
	add	bp,#BIAS+129
	push	bp
	mov	bp,sp
	or	dh,#$80
	or	di,#$8000
	push	cx
	push	si
	push	di
	mov	si,dx
	mov	cx,ax
	shr	si,#1			! halved, the dividend is less than the divisor
	rcr	bx,#1
	rcr	cx,#1
.next_digit:
	mov	ax,#$FFFF
	cmp	si,RIGHT_HIGH[bp]
	jae	.estimated
	mov	dx,si
	mov	ax,bx
	div	word ptr RIGHT_HIGH[bp]
.estimated:
	mov	di,ax
	mul	word ptr RIGHT_HIGH[bp]
	sub	bx,ax
	sbb	si,dx
	mov	ax,di
	mul	word ptr RIGHT_MIDDLE[bp]
	sub	cx,ax
	sbb	bx,dx
	sbb	si,#0
	mov	ax,di
	mul	word ptr RIGHT_LOW[bp]
	neg	ax
	sbb	cx,dx
	sbb	bx,#0
	sbb	si,#0
	jns	.digit_found
.too_large:
	dec	di
	add	ax,RIGHT_LOW[bp]
	adc	cx,RIGHT_MIDDLE[bp]
	adc	bx,RIGHT_HIGH[bp]
	adc	si,#0
	js	.too_large
.digit_found:
	push	di
	mov	si,bx
	mov	bx,cx
	mov	cx,ax
	lea	ax,RIGHT_HIGH-6[bp]	! where the third digit lands
	cmp	sp,ax
	jne	.next_digit
	pop	ax
	pop	bx
	pop	dx
	leave
	jmp	finish_real
