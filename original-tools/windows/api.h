/* The part of the Windows 3 API that the program uses.
 *
 * The build reads this file. For each api_ prototype it generates a function that passes the
 * arguments on with Pascal's convention, pointers as far pointers, to the import in the comment. */
#ifndef API_H
#define API_H

#include "../runtime/types.h"

typedef u16 Handle;

typedef struct {
    i16 left, top, right, bottom;
} Rect;

typedef struct {
    u16 style;
    u32 procedure;
    i16 class_extra, window_extra;
    Handle instance, icon, cursor, background;
    u32 menu_name, class_name;
} WindowClass;

/* MSG and PAINTSTRUCT, which only Windows looks into. */
typedef struct {
    u16 words[9];
} Message;

typedef struct {
    u16 words[16];
} Paint;

#define GMEM_MOVEABLE 0x0002
#define GMEM_ZEROINIT 0x0040
#define WM_DESTROY 0x0002
#define WM_PAINT 0x000F
#define WM_KEYDOWN 0x0100
#define WM_KEYUP 0x0101
#define WM_TIMER 0x0113
#define WS_CAPTION 0x00C00000L
#define WS_SYSMENU 0x00080000L
#define WS_MINIMIZEBOX 0x00020000L
#define CW_USEDEFAULT 0x8000
#define IDC_ARROW 32512L
#define NULL_BRUSH 5
#define PS_SOLID 0
#define TRANSPARENT 1
#define BLACKNESS 0x00000042L
#define SRCCOPY 0x00CC0020L

Handle api_GlobalAlloc(u16 flags, u32 size); /* KERNEL.15 */
u32 api_GlobalLock(Handle block); /* KERNEL.18 */

void api_PostQuitMessage(i16 code); /* USER.6 */
u16 api_SetTimer(Handle window, u16 id, u16 milliseconds, u32 procedure); /* USER.10 */
i16 api_KillTimer(Handle window, u16 id); /* USER.12 */
u32 api_GetTickCount(void); /* USER.13 */
Handle api_BeginPaint(Handle window, Paint *paint); /* USER.39 */
void api_EndPaint(Handle window, Paint *paint); /* USER.40 */
Handle api_CreateWindow(char *class_name, char *title, u32 style, u16 x, u16 y, i16 width,
                        i16 height, Handle parent, Handle menu, Handle instance,
                        u32 parameter); /* USER.41 */
i16 api_ShowWindow(Handle window, i16 command); /* USER.42 */
u16 api_RegisterClass(WindowClass *window_class); /* USER.57 */
void api_AdjustWindowRect(Rect *rect, u32 style, i16 has_menu); /* USER.102 */
void api_MessageBeep(u16 kind); /* USER.104 */
i32 api_DefWindowProc(Handle window, u16 message, u16 word, u32 parameter); /* USER.107 */
i16 api_GetMessage(Message *message, Handle window, u16 first, u16 last); /* USER.108 */
i32 api_DispatchMessage(Message *message); /* USER.114 */
void api_InvalidateRect(Handle window, u32 rect, i16 erase); /* USER.125 */
Handle api_LoadCursor(Handle instance, u32 name); /* USER.173 */

i16 api_SetBkMode(Handle context, i16 mode); /* GDI.2 */
u32 api_SetTextColor(Handle context, u32 colour); /* GDI.9 */
i16 api_LineTo(Handle context, i16 x, i16 y); /* GDI.19 */
u32 api_MoveTo(Handle context, i16 x, i16 y); /* GDI.20 */
i16 api_Ellipse(Handle context, i16 left, i16 top, i16 right, i16 bottom); /* GDI.24 */
i16 api_Rectangle(Handle context, i16 left, i16 top, i16 right, i16 bottom); /* GDI.27 */
i16 api_PatBlt(Handle context, i16 x, i16 y, i16 width, i16 height, u32 operation); /* GDI.29 */
i16 api_TextOut(Handle context, i16 x, i16 y, char *text, i16 length); /* GDI.33 */
i16 api_BitBlt(Handle to, i16 x, i16 y, i16 width, i16 height, Handle from, i16 from_x,
               i16 from_y, u32 operation); /* GDI.34 */
Handle api_SelectObject(Handle context, Handle object); /* GDI.45 */
Handle api_CreateCompatibleBitmap(Handle context, i16 width, i16 height); /* GDI.51 */
Handle api_CreateCompatibleDC(Handle context); /* GDI.52 */
Handle api_CreatePen(i16 style, i16 width, u32 colour); /* GDI.61 */
Handle api_CreateSolidBrush(u32 colour); /* GDI.66 */
i16 api_DeleteDC(Handle context); /* GDI.68 */
i16 api_DeleteObject(Handle object); /* GDI.69 */
Handle api_GetStockObject(i16 kind); /* GDI.87 */

#endif
