/* The records, and the initializer that fills them in. */
#include "pen.h"

Record records[RECORD_COUNT + 1];

void table_initialize(void)
{
    Pen pen;

    lay_out_walls(&pen);
    lay_out_flipper_area(&pen);
    lay_out_features(&pen);
}

void table_reset(void)
{
    Record *record;

    for (record = &records[1]; record <= &records[RECORD_COUNT]; record++) {
        if (!(record->flags & (FLAG_LEFT_FLIPPER | FLAG_RIGHT_FLIPPER)))
            record->active = record->kind != KIND_MAGNET;
        record->contact = 0;
        record->countdown = 0;
    }
}
