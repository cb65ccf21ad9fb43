// nvcuda::wmma multiplies tall, wide and square tiles of half, int8, tf32 and double.
#include "../../../conformance/check.h"
#include <mma.h>

using namespace nvcuda::wmma;

template <int m, int n, int k, class Element, class Storage, class Sum>
__global__ void multiply(const Storage *a, const Storage *b, Sum *product) {
  fragment<matrix_a, m, n, k, Element, col_major> left;
  fragment<matrix_b, m, n, k, Element, row_major> right;
  fragment<accumulator, m, n, k, Sum> sum;
  fill_fragment(sum, Sum(1));
  load_matrix_sync(left, a, 32);
  load_matrix_sync(right, b, 32);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(product, sum, n, mem_row_major);
}

template <int m, int n, int k, class Element, class Storage, class Sum>
void check(const char *name) {
  std::vector<int> a = randomInts(32 * k, 9, 1), b = randomInts(32 * k, 9, 2);
  std::vector<double> want(m * n, 1);
  for (int i = 0; i < m * n; ++i)
    for (int step = 0; step < k; ++step)
      want[i] += a[step * 32 + i / n] * b[step * 32 + i % n];
  DeviceArray<Storage> left(std::vector<Storage>(a.begin(), a.end()));
  DeviceArray<Storage> right(std::vector<Storage>(b.begin(), b.end()));
  DeviceArray<Sum> product(want.size());
  multiply<m, n, k, Element><<<1, 32>>>(left.get(), right.get(), product.get());
  expectClose(name, product.read(), want, 0);
}

int main() {
  check<32, 8, 16, __half, __half, __half>("half");
  check<8, 32, 16, __half, __half, float>("wide half");
  check<16, 16, 16, __nv_bfloat16, __nv_bfloat16, float>("bfloat16");
  check<8, 32, 16, signed char, signed char, int>("int8");
  check<16, 16, 8, precision::tf32, float, float>("tf32");
  check<8, 8, 4, double, double, double>("double");
  return pass();
}
