/* What the files of the Windows shell share. */
#ifndef SHELL_H
#define SHELL_H

#include "api.h"

/* start.s */
void exit_program(u16 code);
u32 window_proc_address(void);
u32 far_address(void *pointer);

/* window.c, called by start.s */
u16 run_program(Handle instance, i16 show_command);
i32 handle_message(Handle window, u16 message, u16 word, u32 parameter);

/* canvas.c */
void canvas_paint(Handle screen);
void canvas_close(void);

#endif
