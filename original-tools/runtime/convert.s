! Conversions between a Real in DX:BX:AX and a LongInt in DX:AX.

! The exponent at which the top 32 bits of the significand are a whole number.
WHOLE = 160

export RealFromLong
RealFromLong:
	mov	si,dx
	test	dx,dx
	jns	.magnitude
	neg	dx
	neg	ax
	sbb	dx,#0
.magnitude:
	mov	bx,ax
	mov	ax,#WHOLE

! Makes a Real of the unsigned DX:BX, with the exponent in AX and the sign of SI. Returns far.
pack_real:
	test	dx,dx
	jnz	.words_done
	xchg	dx,bx
	sub	al,#16
	test	dx,dx
	jnz	.words_done
	xor	ax,ax
	retf
.words_done:
	test	dh,dh
	jnz	.bytes_done
	mov	dh,dl
	mov	dl,bh
	mov	bh,bl
	xor	bl,bl
	sub	al,#8
.bytes_done:
	test	dx,dx
	js	.normalized
.next_bit:
	dec	ax
	add	bx,bx
	adc	dx,dx
	jns	.next_bit
.normalized:
	and	dh,#$7F
	and	si,#$8000
	or	dx,si
	retf

! CH masks the first bit after the binary point, which is added to the magnitude.
export RealTrunc
RealTrunc:
	xor	ch,ch
	jmp	.to_long

export RealRound
RealRound:
	mov	ch,#$80
.to_long:
	cmp	al,#128
	jb	.below_half
	mov	cl,#WHOLE
	sub	cl,al
	jb	invalid_operation
	mov	si,dx
	or	dh,#$80
.drop_words:
	cmp	cl,#16
	jb	.drop_bits
	mov	ah,bh
	mov	bx,dx
	xor	dx,dx
	sub	cl,#16
	jmp	.drop_words
.drop_bits:
	test	cl,cl
	jz	.dropped
.drop_bit:
	shr	dx,#1
	rcr	bx,#1
	rcr	ah,#1
	dec	cl
	jnz	.drop_bit
.dropped:
	and	ah,ch
	add	ah,ah
	adc	bx,#0
	adc	dx,#0
	jc	invalid_operation
	mov	ax,bx
	or	bx,dx
	jz	.converted
	test	si,si
	jns	.signed
	neg	dx
	neg	ax
	sbb	dx,#0
.signed:
	xor	si,dx			! out of range if the sign came out wrong
	js	invalid_operation
.converted:
	retf
.below_half:
	xor	ax,ax
	xor	dx,dx
	retf
