void scale(int n, const float* x, float* y);
