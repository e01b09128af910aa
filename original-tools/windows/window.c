/* The window, its timer and the message loop. */
#include "../game/game.h"
#include "../platform.h"
#include "../runtime/borland.h"
#include "shell.h"

#define WINDOW_STYLE (WS_CAPTION | WS_SYSMENU | WS_MINIMIZEBOX)
#define TIMER_ID 1
#define TIMER_MILLISECONDS 30
#define EXIT_NO_WINDOW 1

static char window_class_name[] = "PinRef";
static WindowClass window_class;

static Handle create_main_window(Handle instance)
{
    Rect outline;

    window_class.procedure = window_proc_address();
    window_class.instance = instance;
    window_class.cursor = api_LoadCursor(0, IDC_ARROW);
    window_class.class_name = far_address(window_class_name);
    /* This fails in a second instance, which finds the class already there. */
    api_RegisterClass(&window_class);

    outline.left = 0;
    outline.top = 0;
    outline.right = FRAME_WIDTH;
    outline.bottom = FRAME_HEIGHT;
    api_AdjustWindowRect(&outline, WINDOW_STYLE, 0);
    return api_CreateWindow(window_class_name, "parity16 reference pinball", WINDOW_STYLE,
                            CW_USEDEFAULT, CW_USEDEFAULT, outline.right - outline.left,
                            outline.bottom - outline.top, 0, 0, instance, 0);
}

u16 run_program(Handle instance, i16 show_command)
{
    Handle window;
    Message message;

    RandSeed = api_GetTickCount();
    game_initialize();

    window = create_main_window(instance);
    if (!window || !api_SetTimer(window, TIMER_ID, TIMER_MILLISECONDS, 0))
        return EXIT_NO_WINDOW;
    api_ShowWindow(window, show_command);
    while (api_GetMessage(&message, 0, 0, 0))
        api_DispatchMessage(&message);
    return 0;
}

i32 handle_message(Handle window, u16 message, u16 word, u32 parameter)
{
    Paint paint;

    switch (message) {
    case WM_TIMER:
        game_timer();
        api_InvalidateRect(window, 0, 0);
        return 0;
    case WM_KEYDOWN:
        key_down((u16)(parameter >> 16));
        return 0;
    case WM_KEYUP:
        key_up((u16)(parameter >> 16));
        return 0;
    case WM_PAINT:
        canvas_paint(api_BeginPaint(window, &paint));
        api_EndPaint(window, &paint);
        return 0;
    case WM_DESTROY:
        api_KillTimer(window, TIMER_ID);
        canvas_close();
        api_PostQuitMessage(0);
        return 0;
    }
    return api_DefWindowProc(window, message, word, parameter);
}
