/* Fills in records. Each line starts where the last one ended, so coordinates accumulate. */
#ifndef PEN_H
#define PEN_H

#include "table.h"

enum {
    MATERIAL_NONE,
    MATERIAL_WALL,
    MATERIAL_GUIDE,
    MATERIAL_RUBBER,
    MATERIAL_FELT,
    MATERIAL_PLASTIC,
    MATERIAL_SLINGSHOT,
    MATERIAL_DRAIN,
    MATERIAL_RAIL,
    MATERIAL_BUMPER,
    MATERIAL_COUNT
};

typedef struct {
    i16 x, y;
    i16 material;
    u16 flags;
    i16 score;
} Pen;

/* These hold for the records that follow. */
void pen_style(Pen *pen, i16 material, u16 flags, i16 score);
void pen_at(Pen *pen, i16 x, i16 y);
void pen_skip(Pen *pen, i16 dx, i16 dy);

/* A line is solid from its left, as seen on screen by someone who walks along it. */
void line_by(Pen *pen, i16 id, i16 dx, i16 dy);
void round_at(Pen *pen, i16 id, i16 kind, i16 x, i16 y, i16 radius);
void circle_at(Pen *pen, i16 id, i16 x, i16 y, i16 radius);
void magnet_at(Pen *pen, i16 id, i16 x, i16 y, i16 width, i16 height);

/* The parts of the layout. */
void lay_out_walls(Pen *pen);
void lay_out_flipper_area(Pen *pen);
void lay_out_features(Pen *pen);

#endif
