/* cmocka, and what every test program needs beside it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The library has a function of this name; tests use fail_msg. */
#undef fail
#undef fail_msg
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__))

/* What main returns when it cannot run here. */
enum { EXIT_SKIPPED = 77 };

/* |actual - expected| <= tolerance, which a NaN never meets. */
#define assert_near(actual, expected, tolerance)                                                   \
  check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line);

/* Shows the text, which may be NULL, when it fails. */
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

/* The path of a file under $SHEAF_TEST_DATA, valid until the next call; NULL without that. */
const char *test_data(const char *relative_path);

/* Seeded random numbers: uniform in (0, 1), and standard normal. */
double test_uniform(uint64_t *state);
double test_normal(uint64_t *state);
