/* What a hit is worth. */
#ifndef RULES_H
#define RULES_H

#include "state.h"
#include "table.h"

void reward_hit(Session *session, Record *record, i16 kicked);

#endif
