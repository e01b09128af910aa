! What C cannot say: the program's entry point, the window procedure's entry, and far copies.

export Start
Start:
	xor	bp,bp
	push	bp
	farcall	KERNEL.91		! InitTask: the instance in DI, the show command in DX
	test	ax,ax
	jz	.failed
	push	dx			! the arguments of run_program
	push	di
	push	#0
	farcall	KERNEL.30		! WaitEvent
	push	di
	farcall	USER.5			! InitApp
	test	ax,ax
	jz	.failed
	farcall	_run_program
	jmp	.exit
.failed:
	mov	al,#$FF
	jmp	.exit

export _exit_program
_exit_program:
	mov	bx,sp
	mov	ax,4[bx]
.exit:
	mov	ah,#$4C
	int	$21

! Windows calls this with Pascal's convention. The loader patches the first three bytes.
export WindowProc
WindowProc:
	push	ds
	pop	ax
	nop
	inc	bp
	push	bp
	mov	bp,sp
	push	ds
	mov	ds,ax
	push	8[bp]
	push	6[bp]
	push	10[bp]
	push	12[bp]
	push	14[bp]
	farcall	_handle_message
	add	sp,#10
	pop	ds
	pop	bp
	dec	bp
	retf	10

export _window_proc_address
_window_proc_address:
	mov	ax,#WindowProc
	mov	dx,cs
	retf

export _far_address
_far_address:
	mov	bx,sp
	mov	ax,4[bx]
	mov	dx,ds
	retf

export _far_read
_far_read:
	push	bp
	mov	bp,sp
	push	si
	push	di
	mov	ax,ds
	mov	es,ax
	mov	di,6[bp]
	lds	si,8[bp]
	jmp	.copy

export _far_write
_far_write:
	push	bp
	mov	bp,sp
	push	si
	push	di
	mov	ax,ds
	les	di,6[bp]
	mov	si,10[bp]
.copy:
	mov	cx,12[bp]
	cld
	shr	cx,#1
	rep
	movsw
	adc	cx,cx
	rep
	movsb
	mov	ds,ax
	mov	es,ax			! so that no selector of a heap block is left behind
	pop	di
	pop	si
	pop	bp
	retf
