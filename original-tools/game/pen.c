/* Turns a pen's strokes into records. */
#include "pen.h"
#include "physics.h"

/* Keeps a ball that has sunk into a line within its broadphase. */
#define LINE_PADDING 3
/* A record this near the border of the layers belongs to both. */
#define LAYER_OVERLAP 10

typedef struct {
    i16 normal_percent, tangent_percent, kick, threshold;
} Material;

/* Enough spin holds a ball on a slope. So friction is low, except where
 * the measured transitions fix it. A hit ends a ball's substeps, so a guide has a slight kick:
 * a ball skips along it, and does not crawl. */
static Material materials[MATERIAL_COUNT] = {
    { 0, 0, 0, 0 },       /* none */
    { 50, 1, 0, 0 },      /* wall */
    { 30, 1, 45, 0 },     /* guide */
    { 60, 2, 0, 0 },      /* rubber */
    { 20, 1, 0, 0 },      /* felt */
    { 50, 2, 0, 0 },      /* plastic */
    { 50, 10, 0, 0 },     /* slingshot */
    { 60, 10, 0, 0 },     /* drain */
    { 50, 2, 1300, 500 }, /* rail */
    { 50, 2, 1400, 300 }  /* bumper */
};

static void from_percent(Real *result, i16 percent)
{
    Real hundred;

    real_from_long(result, percent);
    real_from_long(&hundred, 100);
    real_div(result, result, &hundred);
}

static Record *begin_record(Pen *pen, i16 id, i16 kind, i16 x, i16 y)
{
    Record *record = &records[id];
    Material *material = &materials[pen->material];

    record->kind = kind;
    record->active = 1;
    record->flags = pen->flags;
    record->x = x;
    record->y = y;
    record->score = pen->score;
    record->kick = material->kick;
    record->threshold = material->threshold;
    from_percent(&record->normal, material->normal_percent);
    from_percent(&record->tangent, material->tangent_percent);
    return record;
}

static void set_extent(Record *record, i16 dx, i16 dy, i16 padding)
{
    record->dx = dx;
    record->dy = dy;
    record->left = record->x + (dx < 0 ? dx : 0) - padding;
    record->right = record->x + (dx > 0 ? dx : 0) + padding;
    record->top = record->y + (dy < 0 ? dy : 0) - padding;
    record->bottom = record->y + (dy > 0 ? dy : 0) + padding;
    record->layers = 0;
    if (record->top < LAYER_BORDER + LAYER_OVERLAP)
        record->layers |= LAYER_UPPER;
    if (record->bottom > LAYER_BORDER - LAYER_OVERLAP)
        record->layers |= LAYER_LOWER;
}

void pen_style(Pen *pen, i16 material, u16 flags, i16 score)
{
    pen->material = material;
    pen->flags = flags;
    pen->score = score;
}

void pen_at(Pen *pen, i16 x, i16 y)
{
    pen->x = x;
    pen->y = y;
}

void pen_skip(Pen *pen, i16 dx, i16 dy)
{
    pen->x += dx;
    pen->y += dy;
}

void line_by(Pen *pen, i16 id, i16 dx, i16 dy)
{
    Record *record = begin_record(pen, id, KIND_LINE, pen->x, pen->y);
    Real length;

    vector_length(&length, dx, dy);
    record->size = (i16)real_round(&length);
    set_extent(record, dx, dy, LINE_PADDING);
    pen_skip(pen, dx, dy);
}

void round_at(Pen *pen, i16 id, i16 kind, i16 x, i16 y, i16 radius)
{
    Record *record = begin_record(pen, id, kind, x, y);

    record->size = radius;
    set_extent(record, 0, 0, radius);
}

void circle_at(Pen *pen, i16 id, i16 x, i16 y, i16 radius)
{
    round_at(pen, id, KIND_CIRCLE, x, y, radius);
}

void magnet_at(Pen *pen, i16 id, i16 x, i16 y, i16 width, i16 height)
{
    Record *record = begin_record(pen, id, KIND_MAGNET, x, y);

    set_extent(record, width, height, 0);
    record->active = 0;
}
