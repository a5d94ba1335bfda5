// Prints the first GPU's compute capability, as 90 for 9.0, and its name.
#include <cuda_runtime.h>

#include <cstdio>

int main() {
  cudaDeviceProp properties;
  const cudaError_t error = cudaGetDeviceProperties(&properties, 0);
  if (error != cudaSuccess) return std::printf("%s\n", cudaGetErrorString(error)), 1;
  std::printf("%d%d %s\n", properties.major, properties.minor, properties.name);
}
