! LongInt multiplication and division, of DX:AX by BX:CX. Only BP is preserved.

! The low 32 bits of the product, in DX:AX.
export LongMul
LongMul:
	mov	si,ax
	mov	ax,dx
	mul	cx
	mov	di,ax
	mov	ax,si
	mul	bx
	add	di,ax
	mov	ax,si
	mul	cx
	add	dx,di
	retf

! The quotient, cut toward zero, in DX:AX; the remainder, with the dividend's sign, in BX:CX.
export LongDivide
LongDivide:
	mov	si,dx
	or	si,bx
	jns	divide_magnitudes
	push	dx			! the remainder's sign
	mov	si,dx
	xor	si,bx
	push	si			! the quotient's sign
	test	dx,dx
	jns	.dividend_ready
	neg	dx
	neg	ax
	sbb	dx,#0
.dividend_ready:
	test	bx,bx
	jns	.divisor_ready
	neg	bx
	neg	cx
	sbb	bx,#0
.divisor_ready:
	push	cs
	call	divide_magnitudes
	pop	si
	test	si,si
	jns	.quotient_ready
	neg	dx
	neg	ax
	sbb	dx,#0
.quotient_ready:
	pop	si
	test	si,si
	jns	.remainder_ready
	neg	bx
	neg	cx
	sbb	bx,#0
.remainder_ready:
	retf

! Pascal has no unsigned LongInt; C's u32 needs this entry.
export LongDivideUnsigned
LongDivideUnsigned:
	nop				! keeps the entry apart from the internal label

! Unsigned division. Returns far.
divide_magnitudes:
	test	bx,bx
	jnz	.wide_divisor
	test	cx,cx
	jz	division_by_zero
	mov	si,ax
	mov	ax,dx
	xor	dx,dx
	div	cx
	xchg	ax,si
	div	cx
	mov	cx,dx
	mov	dx,si
	retf
! Scaled down until the divisor is one word, the quotient is right or one too large.
.wide_divisor:
	push	dx
	push	ax
	mov	si,cx
	mov	di,bx
.scale_down:
	shr	dx,#1
	rcr	ax,#1
	shr	bx,#1
	rcr	cx,#1
	test	bx,bx
	jnz	.scale_down
	div	cx
	sub	ax,#1			! now right or one too small, and never negative
	adc	ax,#0
	mov	bx,ax
	mul	di
	mov	cx,ax
	mov	ax,bx
	mul	si
	add	dx,cx
	pop	cx
	sub	cx,ax
	mov	ax,bx
	pop	bx
	sbb	bx,dx
	xor	dx,dx
	inc	ax
	sub	cx,si
	sbb	bx,di
	jnc	.divided
	dec	ax
	add	cx,si
	adc	bx,di
.divided:
	retf
