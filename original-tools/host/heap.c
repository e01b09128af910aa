/* The memory calls of platform.h. */
#include <assert.h>
#include <string.h>

#include "../platform.h"
#include "host.h"

i16 heap[HEAP_WORDS];

static char *heap_bytes(u32 offset, u16 size)
{
    assert((size_t)offset + size <= sizeof heap);
    return (char *)heap + offset;
}

u32 far_alloc(u16 size)
{
    memset(heap_bytes(0, size), 0, size);
    return 0;
}

void far_read(void *to, u32 from, u16 size)
{
    memcpy(to, heap_bytes(from, size), size);
}

void far_write(u32 to, void *from, u16 size)
{
    memcpy(heap_bytes(to, size), from, size);
}
