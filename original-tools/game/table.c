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
