! Runtime errors, with Borland's numbers.

division_by_zero:
	mov	ax,#200
	jmp	RunError

overflow:
	mov	ax,#205
	jmp	RunError

invalid_operation:
	mov	ax,#207
	jmp	RunError

! Ends the program, with the error number in AX as its exit code.
export RunError
RunError:
	mov	ah,#$4C
	int	$21
