// Kernels for tests/auto_test.py. Each needs a different rule, or none.
#include <math.h>

// A product over another semiring, in the worst order.
void two_hops(int n, const int* restrict a, const int* restrict b, int* restrict c) {
  for (int via = 0; via < n; ++via)
    for (int to = 0; to < n; ++to)
      for (int from = 0; from < n; ++from) c[from * n + to] |= a[from * n + via] & b[via * n + to];
}

// A running mean down each column, in the style of old C.
void smooth_columns(int h, int w, const float* restrict in, float* restrict out) {
  int x, y;
  float state;
  for (x = 0; x < w; x++) {
    state = 0.0f;
    for (y = 0; y < h; y++) {
      state = 0.5f * state + in[y * w + x];
      out[y * w + x] = state;
    }
  }
}

// Forward substitution with many right-hand sides.
void substitute(int n, int m, const float* restrict l, float* restrict x) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      for (int p = 0; p < i; ++p) x[i * m + j] -= l[i * n + p] * x[p * m + j];
}

// Each element needs its neighbours above, above to the right and to the left.
void relax(int h, int w, float* a) {
  for (int y = 1; y < h; ++y)
    for (int x = 1; x < w - 1; ++x)
      a[y * w + x] = (a[y * w + x - 1] + a[(y - 1) * w + x + 1] + a[y * w + x]) / 3.0f;
}

void diffuse(int steps, int n, float* restrict a, float* restrict b) {
  for (int t = 0; t < steps; ++t) {
    for (int i = 1; i < n - 1; ++i) b[i] = 0.5f * (a[i - 1] + a[i + 1]);
    for (int i = 1; i < n - 1; ++i) a[i] = b[i];
  }
}

void gradient(int h, int w, const float* restrict in, float* restrict out) {
  if (h <= 0 || w <= 0) return;
  float squares[h + 2][w];
  for (int y = 0; y < h + 2; ++y)
    for (int x = 0; x < w; ++x) squares[y][x] = in[y * w + x] * in[y * w + x];
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x) out[y * w + x] = squares[y + 2][x] - squares[y][x];
}

// The same, along a diagonal.
void slant(int h, int w, const float* restrict in, float* restrict out) {
  if (h <= 0 || w <= 1) return;
  float squares[h + 2][w];
  for (int y = 0; y < h + 2; ++y)
    for (int x = 0; x < w; ++x) squares[y][x] = in[y * w + x] * in[y * w + x];
  for (int y = 0; y < h; ++y)
    for (int x = 1; x < w; ++x) out[y * w + x] = squares[y + 2][x] - squares[y][x - 1];
}

// The same, of a value that is dear to compute twice.
void dear_gradient(int h, int w, const float* restrict in, float* restrict out) {
  if (h <= 0 || w <= 0) return;
  float ratios[h + 3][w];
  for (int y = 0; y < h + 3; ++y)
    for (int x = 0; x < w; ++x) {
      const float v = in[y * w + x];
      ratios[y][x] = v / (1 + v / (3 + v / (5 + v / 7)));
    }
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x) out[y * w + x] = ratios[y + 3][x] - ratios[y][x];
}

// Warshall's transitive closure.
void closure(int n, unsigned* reach) {
  for (int via = 0; via < n; ++via)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) reach[i * n + j] |= reach[i * n + via] & reach[via * n + j];
}

// Dynamic programming over intervals, with the maximum spelt as a choice.
void best_split(int n, int* t) {
  for (int i = n - 1; i >= 0; --i)
    for (int j = i + 1; j < n; ++j) {
      t[i * n + j] = t[i * n + j] > t[i * n + j - 1] ? t[i * n + j] : t[i * n + j - 1];
      for (int p = i + 1; p < j; ++p) {
        t[i * n + j] = t[i * n + j] > (t[i * n + p] ^ t[p * n + j]) ? t[i * n + j]
                                                                    : t[i * n + p] ^ t[p * n + j];
      }
    }
}

void two_passes(int n, float* restrict a, float* restrict b) {
  for (int i = 0; i < n; ++i) b[i] = 2.0f * a[i];
  for (int i = 0; i < n; ++i) a[i] += b[i];
}

float total(int n, const float* x) {
  float sum = 0.0f;
  for (int i = 0; i < n; ++i) sum += x[i];
  return sum;
}

void decay(int n, const float* restrict x, float* restrict y) {
  for (int i = 0; i < n; ++i) y[i] = expf(-x[i]);
}

void prefix_sum(int n, float* x) {
  for (int i = 1; i < n; ++i) x[i] += x[i - 1];
}

// No guard can show that `table` is apart from `out`.
void look_up(int n, const int* restrict at, const float* table, float* out) {
  for (int i = 0; i < n; ++i) out[i] = 2.0f * sqrtf(table[at[i]]);
}
