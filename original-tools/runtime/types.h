/* Integers of the same width under bcc and under the host's compiler.
 * There is no i8, because bcc compares a signed char as if it were unsigned: use i16. */
#ifndef TYPES_H
#define TYPES_H

#ifdef __BCC__
typedef char u8; /* unsigned, and unlike unsigned char it is promoted to int, as ANSI C asks */
typedef int i16;
typedef unsigned int u16;
typedef long i32;
typedef unsigned long u32;
#else
#include <stdint.h>
typedef uint8_t u8;
typedef int16_t i16;
typedef uint16_t u16;
typedef int32_t i32;
typedef uint32_t u32;
#endif

#endif
