/* Packing pieces as fast as a thread can read them, which takes AVX2. Each value is unpacked again
 * and compared, bit for bit. Like plain pieces, packed ones are written past the caches. */
#include "backend/cpu/cpu.h"
#include "backend/packing.h"

#ifdef SHEAF_HAS_AVX2
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma")))

enum { BIAS = 1023, UPPER_FRACTION_BITS = 20 }; /* of a double */
enum { AHEAD = 512 };                           /* bytes, that are asked for */

/* What a piece's lines have shown so far. */
typedef struct Findings {
  __m256i least, most, wrong_bits;
} Findings;

typedef __m256i LinePacker(__m256i first, __m256i second, Findings *findings);

AVX2 __attribute__((always_inline)) static inline Findings pack_lines(char *to, const char *from,
                                                                      LinePacker *pack_line) {
  Findings findings = {.least = _mm256_set1_epi32(-1)};
  for (size_t first = 0; first < PAGE; first += 2L * LINE)
    for (size_t pair = first; pair < PLAIN_PIECE; pair += PAGE)
      UNROLLED (i, 2) {
        const size_t at = pair + (size_t)i * LINE;
        const __m256i *line = (const __m256i *)(from + at);
        __builtin_prefetch(from + (at + AHEAD) % PLAIN_PIECE, 0, 2);
        _mm256_stream_si256(
            (__m256i *)(to + at / 2),
            pack_line(_mm256_loadu_si256(line), _mm256_loadu_si256(line + 1), &findings));
      }
  _mm_sfence();
  return findings;
}

AVX2 static inline bool is_exact(Findings findings) {
  return _mm256_testz_si256(findings.wrong_bits, findings.wrong_bits);
}

AVX2 static inline uint32_t greatest(__m256i words) {
  uint32_t lanes[8];
  memcpy(lanes, &words, sizeof lanes);
  uint32_t most = 0;
  for (int i = 0; i < 8; i++) most = lanes[i] > most ? lanes[i] : most;
  return most;
}

/* AVX2 joins two vectors within each of their halves. */
AVX2 static inline __m256i in_order(__m256i joined) {
  return _mm256_permute4x64_epi64(joined, _MM_SHUFFLE(3, 1, 2, 0));
}

AVX2 static inline __m256i index_line(__m256i first, __m256i second, Findings *findings) {
  findings->least = _mm256_min_epu32(findings->least, _mm256_min_epu32(first, second));
  findings->most = _mm256_max_epu32(findings->most, _mm256_max_epu32(first, second));
  const __m256i low_bits = _mm256_set1_epi32(UINT16_MAX);
  return in_order(_mm256_packus_epi32(first & low_bits, second & low_bits));
}

AVX2 static int32_t pack_indices(void *to, const void *from) {
  const Findings findings = pack_lines(to, from, index_line);
  const uint32_t least = ~greatest(~findings.least);
  const uint32_t most = greatest(findings.most);
  return most <= INT32_MAX && most - least <= UINT16_MAX ? (int32_t)least : MISFIT;
}

AVX2 static inline Flight flight_of(const int32_t *indices, Findings *findings) {
  Flight flight = {.first = indices[0]};
  UNROLLED (i, STAIRS_A_FLIGHT / 8) {
    const __m256i own = _mm256_loadu_si256((const __m256i *)indices + i);
    const __m256i before =
        i ? _mm256_loadu_si256((const __m256i *)(indices + 8L * i - 1))
          : _mm256_permutevar8x32_epi32(own, _mm256_setr_epi32(0, 0, 1, 2, 3, 4, 5, 6));
    const __m256i rises = _mm256_sub_epi32(own, before);
    findings->wrong_bits |= _mm256_srli_epi32(rises, 1);
    flight.rises |= (uint32_t)_mm256_movemask_ps((__m256)_mm256_slli_epi32(rises, 31)) << 8 * i;
  }
  return flight;
}

/* So few bytes may stay in the caches. */
AVX2 static int32_t pack_flights(void *to, const void *from) {
  enum { PLAIN_FLIGHT = STAIRS_A_FLIGHT * sizeof(int32_t) };
  const char *plain = from;
  Findings findings = {0};
  for (size_t first = 0; first < PAGE; first += PLAIN_FLIGHT)
    for (size_t at = first; at < PLAIN_PIECE; at += PAGE) {
      for (size_t line = at; line < at + PLAIN_FLIGHT; line += LINE)
        __builtin_prefetch(plain + (line + AHEAD) % PLAIN_PIECE, 0, 2);
      ((Flight *)to)[at / PLAIN_FLIGHT] = flight_of((const int32_t *)(plain + at), &findings);
    }
  return is_exact(findings) ? 0 : MISFIT;
}

AVX2 static inline __m128 floats_of(__m256i bits, Findings *findings) {
  const __m128 floats = _mm256_cvtpd_ps((__m256d)bits);
  findings->wrong_bits |= bits ^ (__m256i)_mm256_cvtps_pd(floats);
  return floats;
}

AVX2 static inline __m256i float_line(__m256i first, __m256i second, Findings *findings) {
  return (__m256i)_mm256_set_m128(floats_of(second, findings), floats_of(first, findings));
}

/* Of eight numbers, in the order in which AVX2 joins them. */
AVX2 static inline __m256i upper_words(__m256i first, __m256i second) {
  return (__m256i)_mm256_shuffle_ps((__m256)first, (__m256)second, _MM_SHUFFLE(3, 1, 3, 1));
}

AVX2 static inline __m256i lower_words(__m256i first, __m256i second) {
  return (__m256i)_mm256_shuffle_ps((__m256)first, (__m256)second, _MM_SHUFFLE(2, 0, 2, 0));
}

typedef struct Eight {
  __m256d quads[2];
} Eight;

AVX2 static inline Eight look_up(Eight table, __m256i entries) {
  const __m256i first = (__m256i)table.quads[0];
  const __m256i second = (__m256i)table.quads[1];
  const __m256i lower = _mm256_permutevar8x32_epi32(in_order(lower_words(first, second)), entries);
  const __m256i upper = _mm256_permutevar8x32_epi32(in_order(upper_words(first, second)), entries);
  return (Eight){
      {(__m256d)_mm256_unpacklo_epi32(lower, upper), (__m256d)_mm256_unpackhi_epi32(lower, upper)}};
}

/* A size is below 2^(e + 1) for its exponent e, so (DIGIT_BITS - 1 - e) log100(2) pairs fit. */
AVX2 static inline __m256i pairs_for(__m256i upper_sizes) {
  enum { LOG100_OF_2 = 9864 /* / 2^16 */ };
  const __m256i spare_bits = _mm256_subs_epu16(_mm256_set1_epi32(BIAS + DIGIT_BITS - 1),
                                               _mm256_srli_epi32(upper_sizes, UPPER_FRACTION_BITS));
  return _mm256_min_epu16(_mm256_mulhi_epu16(spare_bits, _mm256_set1_epi32(LOG100_OF_2)),
                          _mm256_set1_epi32(MOST_PAIRS));
}

/* In the lower words: adding 2^52 rounds a number to a whole one, which its last bits then hold.
 * Dividing back would be slow, but size - excess / scale is the same quotient. Its error is 2^-53
 * of the correction, and such a quotient is at least 5^-14 / 2 of a last bit away from a tie. */
AVX2 static inline __m256i digits_of(__m256i bits, __m256d scale, __m256d inverse,
                                     Findings *findings) {
  const __m256d size = (__m256d)(bits & _mm256_set1_epi64x(INT64_MAX));
  const __m256d shift = _mm256_set1_pd(0x1p52);
  const __m256d shifted = _mm256_fmadd_pd(size, scale, shift);
  const __m256d excess = _mm256_fmsub_pd(size, scale, shifted - shift);
  findings->wrong_bits |= (__m256i)size ^ (__m256i)_mm256_fnmadd_pd(excess, inverse, size);
  return (__m256i)shifted;
}

AVX2 static inline __m256i decimal_line(__m256i first, __m256i second, Findings *findings) {
  const __m256i upper = upper_words(first, second);
  const __m256i upper_sizes = upper & _mm256_set1_epi32(INT32_MAX);
  findings->most = _mm256_max_epu32(findings->most, upper_sizes);
  const __m256i pairs = pairs_for(upper_sizes);
  const Eight scales = look_up((Eight){{{1, 1e2, 1e4, 1e6}, {1e8, 1e10, 1e12, 1e14}}}, pairs);
  const Eight inverses =
      look_up((Eight){{{1, 1e-2, 1e-4, 1e-6}, {1e-8, 1e-10, 1e-12, 1e-14}}}, pairs);
  const __m256i digits =
      lower_words(digits_of(first, scales.quads[0], inverses.quads[0], findings),
                  digits_of(second, scales.quads[1], inverses.quads[1], findings));
  return in_order((upper ^ upper_sizes) | _mm256_slli_epi32(pairs, DIGIT_BITS) | digits);
}

/* One line nearly always tells whether the piece holds floats. */
AVX2 static int32_t pack_numbers(void *to, const void *from) {
  Findings first_line = {0};
  float_line(_mm256_loadu_si256(from), _mm256_loadu_si256((const __m256i *)from + 1), &first_line);
  if (is_exact(first_line) && is_exact(pack_lines(to, from, float_line))) return FORM_FLOATS;
  const Findings findings = pack_lines(to, from, decimal_line);
  const uint32_t exponent = greatest(findings.most) >> UPPER_FRACTION_BITS;
  return is_exact(findings) && exponent < BIAS + DIGIT_BITS ? FORM_DECIMALS : MISFIT;
}

const Packer *index_packer(void) {
  static const Packer LOW_BITS = {pack_indices, sizeof(int32_t), PACKED_PIECE, false, NULL};
  static const Packer FLIGHTS = {pack_flights, sizeof(int32_t),
                                 INDICES_A_PIECE / STAIRS_A_FLIGHT * sizeof(Flight), true,
                                 &LOW_BITS};
  return cpu_has_avx2() ? &FLIGHTS : NULL;
}

const Packer *number_packer(void) {
  static const Packer NUMBERS = {pack_numbers, sizeof(double), PACKED_PIECE, false, NULL};
  return cpu_has_avx2() ? &NUMBERS : NULL;
}
#else
const Packer *index_packer(void) { return NULL; }
const Packer *number_packer(void) { return NULL; }
#endif
