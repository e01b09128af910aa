! Borland Pascal 7's Random. Only BP is preserved.

.data
export _RandSeed
_RandSeed:
	.word	0,0
.text

! 134775813
MULTIPLIER_HIGH = $0808
MULTIPLIER_LOW = $8405

! Random(n): the top word of seed * n, in AX. Removes n from the stack.
export RandomBelow
RandomBelow:
	call	advance_seed
	mov	bx,sp
	seg	ss
	mov	cx,4[bx]
	mov	si,dx
	mul	cx
	mov	bx,dx
	mov	ax,si
	mul	cx
	add	ax,bx
	adc	dx,#0
	mov	ax,dx
	retf	2

! Random: seed / 2^32, in DX:BX:AX.
export RandomReal
RandomReal:
	call	advance_seed
	mov	bx,ax
	mov	ax,#128
	xor	si,si
	jmp	pack_real

! Leaves the new seed in DX:AX too.
advance_seed:
	mov	ax,[_RandSeed]
	imul	bx,ax,#MULTIPLIER_HIGH
	mov	cx,#MULTIPLIER_LOW
	mov	ax,[_RandSeed+2]
	mul	cx
	add	bx,ax
	mov	ax,[_RandSeed]
	mul	cx
	add	ax,#1
	adc	dx,bx
	mov	[_RandSeed],ax
	mov	[_RandSeed+2],dx
	ret
