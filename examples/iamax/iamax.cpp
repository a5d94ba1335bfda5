#include <cmath>

// The place of the first element of the greatest magnitude.
int iamax(int n, const float* x) {
  int place = 0;
  float greatest = -1.0f;
  for (int i = 0; i < n; ++i)
    if (std::fabs(x[i]) > greatest) {
      greatest = std::fabs(x[i]);
      place = i;
    }
  return place;
}
