/* Integers of the same width under bcc and under the host's compiler. */
#ifndef TYPES_H
#define TYPES_H

#ifdef __BCC__
typedef signed char i8;
typedef unsigned char u8;
typedef int i16;
typedef unsigned int u16;
typedef long i32;
typedef unsigned long u32;
#else
#include <stdint.h>
typedef int8_t i8;
typedef uint8_t u8;
typedef int16_t i16;
typedef uint16_t u16;
typedef int32_t i32;
typedef uint32_t u32;
#endif

#endif
