// LLVM's AVX-512 intrinsics for a processor with AVX2. Where AVX2 has the same operation, it runs
// twice. The rest follow Intel's manual, and share nothing with the descriptions. An operand that
// only chooses a rounding mode is left out, and taken to be the current one.
#include <immintrin.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#define EACH(lanes) for (int l = 0; l < (lanes); ++l)
#define ON(mask) (*(mask) >> l & 1)

#define TWICE(name, V, operation)                             \
  void lw_avx512_##name##_512(V* r, const V* a, const V* b) { \
    EACH(2) r[l] = operation(a[l], b[l]);                     \
  }
TWICE(max_ps, __m256, _mm256_max_ps)
TWICE(max_pd, __m256d, _mm256_max_pd)
TWICE(min_ps, __m256, _mm256_min_ps)
TWICE(min_pd, __m256d, _mm256_min_pd)
TWICE(packssdw, __m256i, _mm256_packs_epi32)
TWICE(packsswb, __m256i, _mm256_packs_epi16)
TWICE(packusdw, __m256i, _mm256_packus_epi32)
TWICE(packuswb, __m256i, _mm256_packus_epi16)
TWICE(pavg_b, __m256i, _mm256_avg_epu8)
TWICE(pavg_w, __m256i, _mm256_avg_epu16)
TWICE(pmaddubs_w, __m256i, _mm256_maddubs_epi16)
TWICE(pmaddw_d, __m256i, _mm256_madd_epi16)
TWICE(pmul_hr_sw, __m256i, _mm256_mulhrs_epi16)
TWICE(pmulh_w, __m256i, _mm256_mulhi_epi16)
TWICE(pmulhu_w, __m256i, _mm256_mulhi_epu16)
TWICE(psad_bw, __m256i, _mm256_sad_epu8)
TWICE(pshuf_b, __m256i, _mm256_shuffle_epi8)
TWICE(psllv_d, __m256i, _mm256_sllv_epi32)
TWICE(psllv_q, __m256i, _mm256_sllv_epi64)
TWICE(psrav_d, __m256i, _mm256_srav_epi32)
TWICE(psrlv_d, __m256i, _mm256_srlv_epi32)
TWICE(psrlv_q, __m256i, _mm256_srlv_epi64)

void lw_avx512_vfmaddsub_ps_512(__m256* r, const __m256* a, const __m256* b, const __m256* c) {
  EACH(2) r[l] = _mm256_fmaddsub_ps(a[l], b[l], c[l]);
}
void lw_avx512_vfmaddsub_pd_512(__m256d* r, const __m256d* a, const __m256d* b, const __m256d* c) {
  EACH(2) r[l] = _mm256_fmaddsub_pd(a[l], b[l], c[l]);
}

// Shifts.

#define SHIFT(name, operation)                                                  \
  void lw_avx512_##name##_512(__m256i* r, const __m256i* a, const int* count) { \
    EACH(2) r[l] = operation(a[l], _mm_cvtsi32_si128(*count));                  \
  }
SHIFT(pslli_w, _mm256_sll_epi16)
SHIFT(pslli_d, _mm256_sll_epi32)
SHIFT(pslli_q, _mm256_sll_epi64)
SHIFT(psrli_w, _mm256_srl_epi16)
SHIFT(psrli_d, _mm256_srl_epi32)
SHIFT(psrli_q, _mm256_srl_epi64)
SHIFT(psrai_w, _mm256_sra_epi16)
SHIFT(psrai_d, _mm256_sra_epi32)

void lw_avx512_psrai_q_512(int64_t* r, const int64_t* a, const uint32_t* count) {
  EACH(8) r[l] = a[l] >> (*count > 63 ? 63 : *count);
}
void lw_avx512_psrav_q_512(int64_t* r, const int64_t* a, const uint64_t* counts) {
  EACH(8) r[l] = a[l] >> (counts[l] > 63 ? 63 : counts[l]);
}

// Permutations, gathers and scatters.

#define PERMUTE(one, two, T, lanes)                                                  \
  void lw_avx512_permvar_##one##_512(T* r, const T* a, const T* at) {                \
    EACH(lanes) r[l] = a[at[l] % (lanes)];                                           \
  }                                                                                  \
  void lw_avx512_vpermi2var_##two##_512(T* r, const T* a, const T* at, const T* b) { \
    EACH(lanes) r[l] = (at[l] & (lanes) ? b : a)[at[l] % (lanes)];                   \
  }
PERMUTE(sf, ps, uint32_t, 16)
PERMUTE(si, d, uint32_t, 16)
PERMUTE(hi, hi, uint16_t, 32)
PERMUTE(df, pd, uint64_t, 8)
PERMUTE(di, q, uint64_t, 8)

#define SCATTERED(name, T, Offset, Mask)                                                          \
  void lw_avx512_mask_gather_##name##_512(T* r, const T* idle, char* const* base,                 \
                                          const Offset* at, const Mask* mask, const int* scale) { \
    EACH(8 * (int)sizeof(Mask))                                                                   \
    memcpy(&r[l], ON(mask) ? *base + (int64_t)at[l] * *scale : (char*)&idle[l], sizeof(T));       \
  }                                                                                               \
  void lw_avx512_mask_scatter_##name##_512(char* const* base, const Mask* mask, const Offset* at, \
                                           const T* a, const int* scale) {                        \
    EACH(8 * (int)sizeof(Mask))                                                                   \
    if (ON(mask)) memcpy(*base + (int64_t)at[l] * *scale, &a[l], sizeof(T));                      \
  }
SCATTERED(dps, uint32_t, int32_t, uint16_t)
SCATTERED(dpi, uint32_t, int32_t, uint16_t)
SCATTERED(dpd, uint64_t, int32_t, uint8_t)
SCATTERED(dpq, uint64_t, int32_t, uint8_t)
SCATTERED(qps, uint32_t, int64_t, uint8_t)
SCATTERED(qpi, uint32_t, int64_t, uint8_t)
SCATTERED(qpd, uint64_t, int64_t, uint8_t)
SCATTERED(qpq, uint64_t, int64_t, uint8_t)

// Conversions.

#define CONVERT(name, To, From, Mask, value)                                                 \
  void lw_avx512_mask_##name##_512(To* r, const From* a, const To* idle, const Mask* mask) { \
    EACH(8 * (int)sizeof(Mask)) r[l] = ON(mask) ? (To)(value) : idle[l];                     \
  }
#define WITHIN(low, high) (a[l]<(low) ? (low) : a[l]>(high) ? (high) : a[l])
CONVERT(cvtpd2dq, int32_t, double, uint8_t, _mm_cvtsd_si32(_mm_set_sd(a[l])))
CONVERT(cvtps2dq, int32_t, float, uint16_t, _mm_cvtss_si32(_mm_set_ss(a[l])))
CONVERT(cvttpd2dq, int32_t, double, uint8_t, _mm_cvttsd_si32(_mm_set_sd(a[l])))
CONVERT(cvttpd2qq, int64_t, double, uint8_t, _mm_cvttsd_si64(_mm_set_sd(a[l])))
CONVERT(cvttps2dq, int32_t, float, uint16_t, _mm_cvttss_si32(_mm_set_ss(a[l])))
CONVERT(cvttps2udq, uint32_t, float, uint16_t, a[l] > -1 && a[l] < 0x1p32f ? (uint32_t)a[l] : ~0U)
CONVERT(cvtpd2ps, float, double, uint8_t, a[l])
CONVERT(pmov_db, uint8_t, uint32_t, uint16_t, a[l])
CONVERT(pmov_dw, uint16_t, uint32_t, uint16_t, a[l])
CONVERT(pmovs_db, int8_t, int32_t, uint16_t, WITHIN(INT8_MIN, INT8_MAX))
CONVERT(pmovs_dw, int16_t, int32_t, uint16_t, WITHIN(INT16_MIN, INT16_MAX))
CONVERT(pmovs_wb, int8_t, int16_t, uint32_t, WITHIN(INT8_MIN, INT8_MAX))
CONVERT(pmovus_db, uint8_t, uint32_t, uint16_t, WITHIN(0, UINT8_MAX))
CONVERT(pmovus_dw, uint16_t, uint32_t, uint16_t, WITHIN(0, UINT16_MAX))
CONVERT(pmovus_wb, uint8_t, uint16_t, uint32_t, WITHIN(0, UINT8_MAX))

void lw_avx512_mask_vcvtps2ph_512(uint16_t* r, const float* a, const int* control,
                                  const uint16_t* idle, const uint16_t* mask) {
  EACH(16) {
    const uint16_t by_mode[4] = {_cvtss_sh(a[l], 0), _cvtss_sh(a[l], 1), _cvtss_sh(a[l], 2),
                                 _cvtss_sh(a[l], 3)};
    r[l] = ON(mask) ? by_mode[*control & 4 ? 0 : *control & 3] : idle[l];
  }
}

static double round_to_scale(double x, int control) {
  double (*const by_mode[4])(double) = {rint, floor, ceil, trunc};
  const double scale = 1 << (control >> 4 & 15);
  return fabs(x) < 0x1p52 ? by_mode[control & 4 ? 0 : control & 3](x * scale) / scale : x;
}
void lw_avx512_mask_rndscale_ps_512(float* r, const float* a, const int* control, const float* idle,
                                    const uint16_t* mask) {
  EACH(16) r[l] = ON(mask) ? (float)round_to_scale(a[l], *control) : idle[l];
}
void lw_avx512_mask_rndscale_pd_512(double* r, const double* a, const int* control,
                                    const double* idle, const uint8_t* mask) {
  EACH(8) r[l] = ON(mask) ? round_to_scale(a[l], *control) : idle[l];
}

void lw_avx512_mask_scalef_ps_512(float* r, const float* a, const float* b, const float* idle,
                                  const uint16_t* mask) {
  EACH(16) {
    const double power = isfinite(b[l]) ? fmax(-400, fmin(floor(b[l]), 400)) : b[l];
    r[l] = ON(mask) ? (float)(a[l] * exp2(power)) : idle[l];
  }
}

// The manual promises only 14 bits, and one of the estimates that it allows is as good as another.
void lw_avx512_rsqrt14_ps_512(float* r, const float* a, const float* idle, const uint16_t* mask) {
  EACH(16) r[l] = ON(mask) ? (float)((1 + 0x1p-15) / sqrt(a[l])) : idle[l];
}

// VNNI.

#define DOT_PRODUCTS(bits)                                                         \
  void lw_avx512_vpdpbusd_##bits(uint32_t* r, const uint32_t* c, const uint8_t* a, \
                                 const int8_t* b) {                                \
    memcpy(r, c, (bits) / 8);                                                      \
    EACH((bits) / 8) r[l / 4] += (uint32_t)(a[l] * b[l]);                          \
  }                                                                                \
  void lw_avx512_vpdpwssd_##bits(uint32_t* r, const uint32_t* c, const int16_t* a, \
                                 const int16_t* b) {                               \
    memcpy(r, c, (bits) / 8);                                                      \
    EACH((bits) / 16) r[l / 2] += (uint32_t)(a[l] * b[l]);                         \
  }
DOT_PRODUCTS(128)
DOT_PRODUCTS(256)
DOT_PRODUCTS(512)

// BF16, which takes and gives denormals as zero.

typedef union {
  float value;
  uint32_t bits;
} Float;

static float flushed(float x) { return fpclassify(x) == FP_SUBNORMAL ? copysignf(0, x) : x; }

static uint16_t rounded(float x) {
  const uint32_t bits = (Float){.value = x}.bits;
  return (uint16_t)(isnan(x) ? bits >> 16 | 0x40 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

static uint16_t narrowed(float x) { return rounded(flushed(x)); }

// Without the instructions, Clang moves these values through floats, and GCC 12's runtime lacks
// this.
float __truncsfbf2(float x) { return (Float){.bits = rounded(x)}.value; }

static float widened(uint16_t x) { return flushed((Float){.bits = (uint32_t)x << 16}.value); }

static float add_product(float sum, uint16_t a, uint16_t b) {
  return flushed(fmaf(widened(a), widened(b), flushed(sum)));
}

#define BRAIN_FLOATS(bits)                                                                    \
  void lw_avx512bf16_cvtne2ps2bf16_##bits(uint16_t* r, const float* high, const float* low) { \
    EACH((bits) / 32) r[l] = narrowed(low[l]), r[l + (bits) / 32] = narrowed(high[l]);        \
  }                                                                                           \
  void lw_avx512bf16_dpbf16ps_##bits(float* r, const float* c, const uint16_t* a,             \
                                     const uint16_t* b) {                                     \
    EACH((bits) / 32)                                                                         \
    r[l] = add_product(add_product(c[l], a[2 * l + 1], b[2 * l + 1]), a[2 * l], b[2 * l]);    \
  }
BRAIN_FLOATS(128)
BRAIN_FLOATS(256)
BRAIN_FLOATS(512)

void lw_avx512bf16_cvtneps2bf16_512(uint16_t* r, const float* a) { EACH(16) r[l] = narrowed(a[l]); }
void lw_vcvtneps2bf16256(uint16_t* r, const float* a) { EACH(8) r[l] = narrowed(a[l]); }
