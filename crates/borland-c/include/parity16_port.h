/* The port's side of parity16's line protocol (docs/ports.md), for C99 and C++.
 * Include it in one file. It needs no library. examples/tiny/port.c shows its use.
 *
 * Name each field with one of the macros below, then return p16_serve(reset, call). A comp is an
 * int64_t, and P16_BYTES takes a real48, bytes[n] or (on a little-endian machine) a float. A value
 * that does not fit ends the port with a message. Names that end in _ are private.
 */
#ifndef PARITY16_PORT_H
#define PARITY16_PORT_H

#include <float.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The name is a printf format: P16_SIGNED(balls[i].x, "balls[%d].x", i). */
#define P16_SIGNED(variable, ...) p16_field_('i', &(variable), sizeof(variable), __VA_ARGS__)
#define P16_UNSIGNED(variable, ...) p16_field_('u', &(variable), sizeof(variable), __VA_ARGS__)
#define P16_BYTES(variable, ...) p16_field_('x', &(variable), sizeof(variable), __VA_ARGS__)
#define P16_TEXT(variable, ...) \
    p16_field_('s', &(variable).length, sizeof(size_t) + sizeof((variable).characters), __VA_ARGS__)
#define P16_POINTER(variable, ...) \
    p16_field_('p', (variable).address, sizeof((variable).address), __VA_ARGS__)
/* An f80 is the first P16_F80_BYTES of a long double, where that is the x87's. Pass that size to
 * p16_arg_bytes and p16_result_bytes too. */
#if LDBL_MANT_DIG == 64
#define P16_F80_BYTES 10
static inline void *p16_f80_(long double *variable) { return variable; }
#define P16_F80(variable, ...) p16_field_('x', p16_f80_(&(variable)), P16_F80_BYTES, __VA_ARGS__)
#endif

/* The type of a string or cstring of up to so many characters, for P16_TEXT. */
#define P16_STRING(most) struct { size_t length; unsigned char characters[most]; }

/* A far pointer, spelled by what it points to. The null pointer is "0" or empty. */
typedef struct {
    char address[256];
} p16_pointer;

/* What `call` returns, besides the number of a runtime error. An error of borland.h fits too. */
enum { P16_RETURNED = 0, P16_DIVIDE_FAULT = -1, P16_X87_EXCEPTION = -87, P16_UNKNOWN_ENTRY = -100 };
/* It may also say that the program never has this state or these arguments. */
enum { P16_NOT_LEGAL = -101 };

enum { P16_LINE_ = 1 << 20, P16_WORDS_ = 256, P16_NAME_ = 256 };

typedef struct {
    char kind, name[P16_NAME_];
    void *at;
    size_t size, offset; /* The offset is into `given` and `before`. */
} p16_row_;

/* An answer's name and its values, each ended by a zero. An array counts element by element. */
typedef struct {
    char *words;
    size_t word_count;
    int is_taken;
} p16_answer_;

typedef enum { P16_NAMES_, P16_TAKES_ARG_, P16_TAKES_ANSWER_, P16_GIVES_ } p16_role_;

static struct {
    p16_role_ role; /* What the macros do with a variable. */
    size_t parts; /* How many they have taken or given in that role. */
    const char *rest; /* What is left of the argument that they take. */
    p16_row_ *rows;
    size_t row_count, bytes, word_count, result_length;
    p16_answer_ *answers;
    size_t answer_count, first_untaken;
    const p16_answer_ *answer; /* The one that p16_ask has found. */
    char *given, *before; /* All fields as last set, and as they were in front of the call. */
    char line[P16_LINE_], result[P16_LINE_], part[P16_LINE_], *words[P16_WORDS_];
} p16_;

static inline void p16_require_(int holds, const char *subject, const char *problem) {
    if (holds) return;
    fprintf(stderr, "parity16_port.h: %s: %s\n", subject, problem);
    exit(EXIT_FAILURE);
}

static inline long long p16_integer_(const char *word, const char *subject) {
    char *end;
    long long value = strtoll(word, &end, 10);
    p16_require_(end != word && !*end, subject, "not an integer in the target");
    return value;
}

static inline void p16_bytes_(const char *word, void *at, size_t size, const char *subject) {
    p16_require_(!strncmp(word, "0x", 2) && strlen(word) == 2 + 2 * size, subject,
                 "of another size or type in the target");
    for (size_t i = 0; i < size; i++) {
        char digits[3] = {word[2 + 2 * i], word[3 + 2 * i], 0};
        ((unsigned char *)at)[i] = (unsigned char)strtoul(digits, NULL, 16);
    }
}

static inline const char *p16_word_(size_t index) {
    p16_require_(index < p16_.word_count, p16_.words[0], "no such argument");
    return p16_.words[index];
}

/* The call's arguments, counted from 0. */
static inline long long p16_arg(size_t index) {
    return p16_integer_(p16_word_(2 + index), "an argument");
}

static inline void p16_arg_bytes(size_t index, void *at, size_t size) {
    p16_bytes_(p16_word_(2 + index), at, size, "an argument");
}

/* Takes the next answer with this `recorded` name, wherever the original reads the clock or the like.
 * It gives 0 if the step has none left. The port has then diverged, and should return at once. */
static inline int p16_ask(const char *name) {
    printf("asked %s\n", name);
    while (p16_.first_untaken < p16_.answer_count && p16_.answers[p16_.first_untaken].is_taken)
        p16_.first_untaken++;
    p16_.answer = NULL;
    for (size_t i = p16_.first_untaken; i < p16_.answer_count && !p16_.answer; i++) {
        if (p16_.answers[i].is_taken || strcmp(p16_.answers[i].words, name)) continue;
        p16_.answers[i].is_taken = 1;
        p16_.answer = &p16_.answers[i];
    }
    return p16_.answer != NULL;
}

static inline const char *p16_answer_word_(size_t index) {
    const char *word = p16_.answer->words;
    p16_require_(index + 1 < p16_.answer->word_count, word, "the answer has no such value");
    for (size_t i = 0; i <= index; i++) word += strlen(word) + 1;
    return word;
}

/* The values of that answer, counted from 0: the results, then each var parameter, an array
 * element by element. They are zeros if there was no answer. */
static inline long long p16_answer(size_t index) {
    return p16_.answer ? p16_integer_(p16_answer_word_(index), p16_.answer->words) : 0;
}

static inline void p16_answer_bytes(size_t index, void *at, size_t size) {
    memset(at, 0, size);
    if (p16_.answer) p16_bytes_(p16_answer_word_(index), at, size, p16_.answer->words);
}

static inline void p16_keep_answer_(void) {
    size_t size = 1;
    for (size_t i = 1; i < p16_.word_count; i++) size += strlen(p16_.words[i]) + 1;
    p16_answer_ answer = {(char *)calloc(size, 1), 0, 0};
    p16_.answers =
        (p16_answer_ *)realloc(p16_.answers, (p16_.answer_count + 1) * sizeof(p16_answer_));
    p16_require_(answer.words && p16_.answers, "an answer", "out of memory");
    char *end = answer.words;
    for (size_t i = 1; i < p16_.word_count; i++) {
        for (char *part = strtok(p16_.words[i], ","); part; part = strtok(NULL, ",")) {
            end += strlen(strcpy(end, part)) + 1;
            answer.word_count++;
        }
    }
    p16_.answers[p16_.answer_count++] = answer;
}

static inline void p16_drop_answers_(void) {
    while (p16_.answer_count) free(p16_.answers[--p16_.answer_count].words);
    p16_.first_untaken = 0;
    p16_.answer = NULL;
}

/* Adds a compared call, as printf would write it: p16_event("beep %d", pitch). */
static inline void p16_event(const char *format, ...) {
    va_list args;
    va_start(args, format);
    fputs("event ", stdout);
    vprintf(format, args);
    putchar('\n');
    va_end(args);
}

typedef union {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    int64_t i64;
} p16_number_;

static inline long long p16_get_(const p16_row_ *row) {
    p16_number_ n;
    memcpy(&n, row->at, row->size);
    if (row->size == 8) return n.i64;
    long long value = row->size == 1 ? n.u8 : row->size == 2 ? n.u16 : n.u32;
    long long span = 1LL << 8 * row->size;
    return row->kind == 'i' && value >= span / 2 ? value - span : value;
}

static inline void p16_read_text_(const p16_row_ *row, const char *word) {
    unsigned char *characters = (unsigned char *)row->at + sizeof(size_t);
    size_t length = 0;
    p16_require_(*word++ == '"', row->name, "not a string in the target");
    memset(row->at, 0, row->size);
    while (*word && *word != '"') {
        p16_require_(length < row->size - sizeof(size_t), row->name, "the string does not fit");
        if (word[0] == '\\' && word[1] && word[2] && word[3]) {
            char digits[3] = {word[2], word[3], 0};
            characters[length++] = (unsigned char)strtoul(digits, NULL, 16);
            word += 4;
        } else {
            characters[length++] = (unsigned char)*word++;
        }
    }
    *(size_t *)row->at = length;
}

static inline void p16_read_(const p16_row_ *row, const char *word) {
    if (row->kind == 'x') {
        p16_bytes_(word, row->at, row->size, row->name);
    } else if (row->kind == 's') {
        p16_read_text_(row, word);
    } else if (row->kind == 'p') {
        p16_require_(strlen(word) < row->size, row->name, "the pointer does not fit");
        memset(row->at, 0, row->size);
        memcpy(row->at, word, strlen(word));
    } else {
        long long value = p16_integer_(word, row->name);
        p16_number_ n;
        n.i64 = value;
        if (row->size == 1) n.u8 = (uint8_t)value;
        if (row->size == 2) n.u16 = (uint16_t)value;
        if (row->size == 4) n.u32 = (uint32_t)value;
        memcpy(row->at, &n, row->size);
        p16_require_(p16_get_(row) == value, row->name, "the value does not fit the variable");
    }
}

/* The text is good until the next value is spelled or taken. */
static inline const char *p16_spelled_(const p16_row_ *row) {
    const unsigned char *bytes = (const unsigned char *)row->at;
    char *end = p16_.part;
    p16_require_(row->size < P16_LINE_ / 8, row->name, "too long");
    if (row->kind == 'x') {
        end += sprintf(end, "0x");
        for (size_t i = 0; i < row->size; i++) end += sprintf(end, "%02x", bytes[i]);
    } else if (row->kind == 's') {
        size_t length = *(const size_t *)row->at;
        p16_require_(length <= row->size - sizeof(size_t), row->name, "the string is too long");
        *end++ = '"';
        for (size_t i = 0; i < length; i++) end += sprintf(end, "\\x%02x", bytes[sizeof(size_t) + i]);
        sprintf(end, "\"");
    } else if (row->kind == 'p') {
        sprintf(end, "%.*s", (int)row->size, *bytes ? (const char *)bytes : "0");
    } else {
        sprintf(end, "%lld", p16_get_(row));
    }
    return p16_.part;
}

static inline void p16_append_(char separator, const char *text) {
    size_t length = strlen(text);
    p16_require_(length + 1 < P16_LINE_ - p16_.result_length, "the result", "too long");
    p16_.result[p16_.result_length++] = separator;
    memcpy(p16_.result + p16_.result_length, text, length + 1);
    p16_.result_length += length;
}

static inline const char *p16_next_part_(void) {
    size_t length = strcspn(p16_.rest, ",");
    p16_require_(length > 0, "an argument", "it has no such part");
    memcpy(p16_.part, p16_.rest, length);
    p16_.part[length] = 0;
    p16_.rest += length + (p16_.rest[length] == ',');
    return p16_.part;
}

static inline void p16_field_(char kind, void *at, size_t size, const char *name, ...) {
    p16_row_ row = {kind, "", at, size, p16_.bytes};
    va_list args;
    va_start(args, name);
    p16_require_(vsnprintf(row.name, P16_NAME_, name, args) < P16_NAME_, name, "too long");
    va_end(args);
    p16_require_(!strchr("iu", kind) || size == 1 || size == 2 || size == 4 || size == 8, row.name,
                 "not an integer variable");
    if (p16_.role == P16_TAKES_ARG_) {
        p16_read_(&row, p16_next_part_());
    } else if (p16_.role == P16_TAKES_ANSWER_) {
        memset(at, 0, size);
        if (p16_.answer) p16_read_(&row, p16_answer_word_(p16_.parts++));
    } else if (p16_.role == P16_GIVES_) {
        p16_append_(p16_.parts++ ? ',' : ' ', p16_spelled_(&row));
    } else {
        p16_require_(!p16_.given, row.name, "a field is named after p16_serve has begun");
        p16_.rows = (p16_row_ *)realloc(p16_.rows, (p16_.row_count + 1) * sizeof(p16_row_));
        p16_require_(p16_.rows != NULL, name, "out of memory");
        p16_.rows[p16_.row_count++] = row;
        p16_.bytes += size;
    }
}

/* For a value of any type. After one of these, the macros that name fields take its parts in order:
 * p16_from_arg(0); P16_SIGNED(point.x, "x"); P16_SIGNED(point.y, "y"); */
static inline void p16_from_arg(size_t index) {
    p16_.role = P16_TAKES_ARG_;
    p16_.rest = p16_word_(2 + index);
}

static inline void p16_from_answer(void) {
    p16_.role = P16_TAKES_ANSWER_;
    p16_.parts = 0;
}

/* After this they give the parts of the next result. */
static inline void p16_to_result(void) {
    p16_.role = P16_GIVES_;
    p16_.parts = 0;
}

/* Add the result, and after it the new value of each var parameter. */
static inline void p16_result(long long value) {
    sprintf(p16_.part, "%lld", value);
    p16_append_(' ', p16_.part);
}

static inline void p16_result_bytes(const void *at, size_t size) {
    p16_row_ row = {'x', "the result", (void *)at, size, 0};
    p16_append_(' ', p16_spelled_(&row));
}

static inline void p16_set_(void) {
    size_t number = (size_t)p16_integer_(p16_word_(1), "set");
    p16_require_(number < p16_.row_count, "set", "no such field");
    const p16_row_ *row = &p16_.rows[number];
    p16_read_(row, p16_word_(2));
    memcpy(p16_.given + row->offset, row->at, row->size);
}

static inline void p16_print_changes_(void) {
    for (size_t number = 0; number < p16_.row_count; number++) {
        const p16_row_ *row = &p16_.rows[number];
        if (memcmp(p16_.before + row->offset, row->at, row->size))
            printf("set %zu %s\n", number, p16_spelled_(row));
    }
}

static inline void p16_call_(int (*call)(const char *entry)) {
    for (size_t i = 0; i < p16_.row_count; i++)
        memcpy(p16_.before + p16_.rows[i].offset, p16_.rows[i].at, p16_.rows[i].size);
    p16_.result[p16_.result_length = 0] = 0;
    int outcome = call(p16_word_(1));
    p16_drop_answers_();
    p16_.role = P16_NAMES_;
    if (outcome == P16_RETURNED) {
        p16_print_changes_();
        printf("done%s\n", p16_.result);
    } else if (outcome > 0) {
        printf("done E%d\n", outcome);
    } else if (outcome == P16_DIVIDE_FAULT) {
        puts("done EDIVIDE");
    } else if (outcome == P16_X87_EXCEPTION) {
        puts("done EX87");
    } else if (outcome == P16_NOT_LEGAL) {
        puts("illegal");
    } else if (outcome == P16_UNKNOWN_ENTRY) {
        puts("unported");
    } else {
        printf("fail error %d\n", outcome);
    }
}

/* Answers until the input ends, and gives the exit status. `reset` starts a case: it forgets all
 * that is no field, and may be NULL. `call` runs the entry of that name. */
static inline int p16_serve(void (*reset)(void), int (*call)(const char *entry)) {
    p16_.given = (char *)calloc(2, p16_.bytes + 1);
    p16_require_(p16_.given != NULL, "the fields", "out of memory");
    p16_.before = p16_.given + p16_.bytes;
    while (fgets(p16_.line, P16_LINE_, stdin)) {
        p16_require_(strchr(p16_.line, '\n') != NULL, "a line", "too long, or cut off");
        p16_.word_count = 0;
        for (char *word = strtok(p16_.line, " \r\n"); word; word = strtok(NULL, " \r\n")) {
            p16_require_(p16_.word_count < P16_WORDS_, "a line", "too many words");
            p16_.words[p16_.word_count++] = word;
        }
        const char *verb = p16_.word_count ? p16_.words[0] : "";
        if (!strcmp(verb, "set")) {
            p16_set_();
        } else if (!strcmp(verb, "call")) {
            p16_call_(call);
        } else if (!strcmp(verb, "answer")) {
            p16_keep_answer_();
        } else if (!strcmp(verb, "restore")) {
            for (size_t i = 0; i < p16_.row_count; i++)
                memcpy(p16_.rows[i].at, p16_.given + p16_.rows[i].offset, p16_.rows[i].size);
        } else if (!strcmp(verb, "reset")) {
            if (reset) reset();
        } else if (!strcmp(verb, "parity16")) {
            puts("parity16 1 restore answers");
        } else if (!strcmp(verb, "begin")) {
            for (size_t i = 0; i < p16_.row_count; i++) printf("has %s\n", p16_.rows[i].name);
            puts("ready");
        }
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}

#endif
