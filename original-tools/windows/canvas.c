/* The drawing calls of platform.h. They draw on a bitmap, which is then copied to the window. */
#include "../game/game.h"
#include "../platform.h"
#include "shell.h"

/* 0x00BBGGRR, in the order of the COLOUR_ constants. */
static u32 canvas_palette[COLOUR_COUNT] = {
    0x000000L, 0xFFFFFFL, 0x909090L, 0x3030F0L, 0x40D040L,
    0xF06040L, 0x30E0F0L, 0xE0E030L, 0xE040E0L
};

static Handle canvas;
static Handle canvas_bitmap;
static Handle canvas_pens[COLOUR_COUNT];
static Handle canvas_brushes[COLOUR_COUNT];

static void canvas_open(Handle screen)
{
    u16 colour;

    canvas = api_CreateCompatibleDC(screen);
    canvas_bitmap = api_CreateCompatibleBitmap(screen, FRAME_WIDTH, FRAME_HEIGHT);
    api_SelectObject(canvas, canvas_bitmap);
    api_SetBkMode(canvas, TRANSPARENT);
    for (colour = 0; colour < COLOUR_COUNT; colour++) {
        canvas_pens[colour] = api_CreatePen(PS_SOLID, 1, canvas_palette[colour]);
        canvas_brushes[colour] = api_CreateSolidBrush(canvas_palette[colour]);
    }
}

void canvas_close(void)
{
    u16 colour;

    if (!canvas)
        return;
    api_DeleteDC(canvas);
    api_DeleteObject(canvas_bitmap);
    for (colour = 0; colour < COLOUR_COUNT; colour++) {
        api_DeleteObject(canvas_pens[colour]);
        api_DeleteObject(canvas_brushes[colour]);
    }
    canvas = 0;
}

void canvas_paint(Handle screen)
{
    if (!canvas)
        canvas_open(screen);
    api_PatBlt(canvas, 0, 0, FRAME_WIDTH, FRAME_HEIGHT, BLACKNESS);
    game_draw();
    api_BitBlt(screen, 0, 0, FRAME_WIDTH, FRAME_HEIGHT, canvas, 0, 0, SRCCOPY);
}

static void canvas_ellipse(i16 x, i16 y, i16 radius, u16 colour, Handle brush)
{
    api_SelectObject(canvas, canvas_pens[colour]);
    api_SelectObject(canvas, brush);
    api_Ellipse(canvas, x - radius, y - radius, x + radius + 1, y + radius + 1);
}

void draw_circle(i16 x, i16 y, i16 radius, u16 colour)
{
    canvas_ellipse(x, y, radius, colour, api_GetStockObject(NULL_BRUSH));
}

void draw_disc(i16 x, i16 y, i16 radius, u16 colour)
{
    canvas_ellipse(x, y, radius, colour, canvas_brushes[colour]);
}

void draw_line(i16 x1, i16 y1, i16 x2, i16 y2, u16 colour)
{
    api_SelectObject(canvas, canvas_pens[colour]);
    api_MoveTo(canvas, x1, y1);
    api_LineTo(canvas, x2, y2);
}

void draw_box(i16 left, i16 top, i16 right, i16 bottom, u16 colour)
{
    api_SelectObject(canvas, canvas_pens[colour]);
    api_SelectObject(canvas, canvas_brushes[colour]);
    api_Rectangle(canvas, left, top, right, bottom);
}

void draw_text(i16 x, i16 y, char *text, u16 colour)
{
    i16 length = 0;

    while (text[length])
        length++;
    api_SetTextColor(canvas, canvas_palette[colour]);
    api_TextOut(canvas, x, y, text, length);
}
