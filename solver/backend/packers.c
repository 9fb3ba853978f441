/* Packing pieces as fast as a thread can read them, which takes AVX2. Each value is unpacked again
 * and compared, bit for bit. Like plain pieces, packed ones are written past the caches. */
#include "backend/packing.h"

#ifdef SHEAF_HAS_AVX2
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

enum { PAGE = 4096, LINE = 64, AHEAD = 512 };

/* What a piece's lines have shown so far. */
typedef struct Findings {
  __m256i least, most, wrong_bits;
} Findings;

typedef __m256i LinePacker(__m256i first, __m256i second, Findings *findings);

/* The pages are read side by side, since the processor reads ahead only within each. */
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
  uint32_t lanes[2][8];
  memcpy(lanes[0], &findings.least, sizeof *lanes);
  memcpy(lanes[1], &findings.most, sizeof *lanes);
  uint32_t least = UINT32_MAX;
  uint32_t most = 0;
  for (int i = 0; i < 8; i++) {
    least = lanes[0][i] < least ? lanes[0][i] : least;
    most = lanes[1][i] > most ? lanes[1][i] : most;
  }
  return most <= INT32_MAX && most - least <= UINT16_MAX ? (int32_t)least : MISFIT;
}

AVX2 static inline __m128 floats_of(__m256i bits, Findings *findings) {
  const __m128 floats = _mm256_cvtpd_ps((__m256d)bits);
  findings->wrong_bits |= bits ^ (__m256i)_mm256_cvtps_pd(floats);
  return floats;
}

AVX2 static inline __m256i float_line(__m256i first, __m256i second, Findings *findings) {
  return (__m256i)_mm256_set_m128(floats_of(second, findings), floats_of(first, findings));
}

/* A size is below 2^(e + 1) for its exponent e, so (DIGIT_BITS - 1 - e) log10(2) places fit. */
AVX2 static inline __m256i places_for(__m256i size) {
  enum { BIAS = 1023, FRACTION_BITS = 52, LOG10_OF_2 = 19728 /* / 2^16 */ };
  const __m256i spare_bits = _mm256_subs_epu16(_mm256_set1_epi64x(BIAS + DIGIT_BITS - 1),
                                               _mm256_srli_epi64(size, FRACTION_BITS));
  return _mm256_min_epu16(_mm256_mulhi_epu16(spare_bits, _mm256_set1_epi64x(LOG10_OF_2)),
                          _mm256_set1_epi64x(MOST_PLACES));
}

/* The powers below 10^8 lie wholly in the upper words of their doubles. */
AVX2 static inline __m256d ten_to_the(__m256i places) {
  const __m256i upper_words = in_order(
      (__m256i)_mm256_shuffle_ps((__m256)(__m256d){1, 1e1, 1e2, 1e3},
                                 (__m256)(__m256d){1e4, 1e5, 1e6, 1e7}, _MM_SHUFFLE(3, 1, 3, 1)));
  const __m256i low = _mm256_slli_epi64(_mm256_permutevar8x32_epi32(upper_words, places), 32);
  const __m256d has_eight = (__m256d)_mm256_slli_epi64(places, 60);
  return (__m256d)low * _mm256_blendv_pd(_mm256_set1_pd(1), _mm256_set1_pd(1e8), has_eight);
}

/* In the lower words. Adding 2^52 rounds a number to a whole one, which its last bits then hold. */
AVX2 static inline __m256 decimals_of(__m256i bits, Findings *findings) {
  const __m256i size = bits & _mm256_set1_epi64x(INT64_MAX);
  const __m256i places = places_for(size);
  const __m256d scale = ten_to_the(places);
  const __m256d shift = _mm256_set1_pd(0x1p52);
  const __m256i digits =
      (__m256i)((__m256d)size * scale + shift) & _mm256_set1_epi64x((1 << DIGIT_BITS) - 1);
  findings->wrong_bits |= size ^ (__m256i)(((__m256d)(digits | (__m256i)shift) - shift) / scale);
  return (__m256)(_mm256_srli_epi64(bits ^ size, 32) | _mm256_slli_epi64(places, DIGIT_BITS) |
                  digits);
}

AVX2 static inline __m256i decimal_line(__m256i first, __m256i second, Findings *findings) {
  return in_order((__m256i)_mm256_shuffle_ps(
      decimals_of(first, findings), decimals_of(second, findings), _MM_SHUFFLE(2, 0, 2, 0)));
}

AVX2 static inline bool is_exact(Findings findings) {
  return _mm256_testz_si256(findings.wrong_bits, findings.wrong_bits);
}

/* One line nearly always tells whether the piece holds floats. */
AVX2 static int32_t pack_numbers(void *to, const void *from) {
  Findings first_line = {0};
  float_line(_mm256_loadu_si256(from), _mm256_loadu_si256((const __m256i *)from + 1), &first_line);
  if (is_exact(first_line) && is_exact(pack_lines(to, from, float_line))) return FORM_FLOATS;
  return is_exact(pack_lines(to, from, decimal_line)) ? FORM_DECIMALS : MISFIT;
}

Packer *index_packer(void) { return __builtin_cpu_supports("avx2") ? pack_indices : NULL; }
Packer *number_packer(void) { return __builtin_cpu_supports("avx2") ? pack_numbers : NULL; }
#else
Packer *index_packer(void) { return NULL; }
Packer *number_packer(void) { return NULL; }
#endif
