//===- mma.h - nvcuda::wmma, a warp's matrix products ---------------------===//
//
// An accumulator has the layout of NVIDIA's `mma` instructions, which programs rely on: lane l owns
// rows l / 4 + 8 i, and columns 2 (l % 4) + 8 j and the next. So have the operands of
// the shapes and types that `__weft_mma` takes. Any other holds the whole rows or columns that the
// lane's sums need, and is multiplied by ordinary arithmetic.
//
//===----------------------------------------------------------------------===//
#pragma once

#include "cuda_bf16.h"

#ifdef __CUDA__
namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

/// Rounds to ten bits of fraction, with ties away from zero.
__WEFT_DEVICE float __float_to_tf32(float value) {
  return __finitef(value) ? __uint_as_float((__float_as_uint(value) + 0x1000) & ~0x1FFFu) : value;
}

} // namespace wmma
} // namespace nvcuda

namespace __weft {

/// How an element is stored, and the value that takes part in arithmetic.
template <class Element>
struct MatrixElement {
  using Storage = Element;
  /// The type's number for `__weft_mma`, if it is used there.
  static constexpr int factor = -1;
  static __WEFT_DEVICE decltype(+Element()) value(Element element) { return element; }
};
template <>
struct MatrixElement<__half> {
  using Storage = __half;
  static constexpr int factor = 0;
  static __WEFT_DEVICE float value(__half element) { return __half2float(element); }
};
template <>
struct MatrixElement<__nv_bfloat16> {
  using Storage = __nv_bfloat16;
  static constexpr int factor = 1;
  static __WEFT_DEVICE float value(__nv_bfloat16 element) { return __bfloat162float(element); }
};
template <>
struct MatrixElement<nvcuda::wmma::precision::tf32> {
  using Storage = float;
  static constexpr int factor = 2;
  static __WEFT_DEVICE float value(float element) {
    return __uint_as_float(__float_as_uint(element) & ~0x1FFFu);
  }
};

// These work where a program has turned the implicit conversions of `__half` off.
template <class Storage, class Value>
__WEFT_DEVICE void assignElement(Storage &element, Value value) {
  element = value;
}
__WEFT_DEVICE void assignElement(__half &element, float value) { element = __float2half(value); }

/// The matrix's row and column for a lane's `index`th row and column.
__WEFT_DEVICE unsigned ownedRow(int index) { return __weft_lane_id() / 4 + 8 * index; }
__WEFT_DEVICE unsigned ownedColumn(int index) {
  return __weft_lane_id() % 4 * 2 + index / 2 * 8 + index % 2;
}

/// An operand is `spread` over the warp as for `__weft_mma`, in words of `k / 8` elements.
template <class Use, int m, int n, int k, bool spread = false>
struct FragmentLayout;
template <int m, int n, int k>
struct FragmentLayout<nvcuda::wmma::matrix_a, m, n, k, true> {
  static constexpr int perWord = k / 8, count = m / 4 * perWord;
  static __WEFT_DEVICE unsigned row(int index) {
    return ownedRow(index / perWord / 4 * 2 + index / perWord % 2);
  }
  static __WEFT_DEVICE unsigned column(int index) {
    return (index / perWord / 2 % 2 * 4 + __weft_lane_id() % 4) * perWord + index % perWord;
  }
};
template <int m, int n, int k>
struct FragmentLayout<nvcuda::wmma::matrix_b, m, n, k, true> {
  static constexpr int perWord = k / 8, count = n / 4 * perWord;
  static __WEFT_DEVICE unsigned row(int index) {
    return (index / perWord % 2 * 4 + __weft_lane_id() % 4) * perWord + index % perWord;
  }
  static __WEFT_DEVICE unsigned column(int index) { return ownedRow(index / perWord / 2); }
};
template <int m, int n, int k>
struct FragmentLayout<nvcuda::wmma::matrix_a, m, n, k> {
  static constexpr int count = m / 8 * k;
  static __WEFT_DEVICE unsigned row(int index) { return ownedRow(index / k); }
  static __WEFT_DEVICE unsigned column(int index) { return index % k; }
};
template <int m, int n, int k>
struct FragmentLayout<nvcuda::wmma::matrix_b, m, n, k> {
  static constexpr int count = n / 4 * k;
  static __WEFT_DEVICE unsigned row(int index) { return index % k; }
  static __WEFT_DEVICE unsigned column(int index) { return ownedColumn(index / k); }
};
template <int m, int n, int k>
struct FragmentLayout<nvcuda::wmma::accumulator, m, n, k> {
  static constexpr int count = m * n / 32;
  static __WEFT_DEVICE int rowIndex(int index) { return index / 2 % (m / 8); }
  static __WEFT_DEVICE int columnIndex(int index) { return index / (m / 4) * 2 + index % 2; }
  static __WEFT_DEVICE unsigned row(int index) { return ownedRow(rowIndex(index)); }
  static __WEFT_DEVICE unsigned column(int index) { return ownedColumn(columnIndex(index)); }
};

template <class Layout>
__WEFT_DEVICE size_t elementOffset(int index, size_t stride, bool rowMajor) {
  size_t row = Layout::row(index), column = Layout::column(index);
  return rowMajor ? row * stride + column : column * stride + row;
}

} // namespace __weft

namespace nvcuda {
namespace wmma {

template <class Use, int m, int n, int k, class Element, class Order = void>
class fragment {
public:
  static constexpr bool __spread =
      !__is_same(Use, accumulator) && m >= 16 && __weft::MatrixElement<Element>::factor >= 0;
  using __layout = __weft::FragmentLayout<Use, m, n, k, __spread>;
  using element_type = Element;
  using storage_element_type = typename __weft::MatrixElement<Element>::Storage;
  enum { num_elements = __layout::count, num_storage_elements = num_elements };

  storage_element_type x[num_elements];
};

template <class Fragment>
__WEFT_DEVICE void fill_fragment(Fragment &target,
                                 const typename Fragment::storage_element_type &value) {
  for (int index = 0; index < Fragment::num_elements; ++index)
    target.x[index] = value;
}

template <class Fragment>
__WEFT_DEVICE void load_matrix_sync(Fragment &target,
                                    const typename Fragment::storage_element_type *matrix,
                                    unsigned stride, layout_t order) {
  __syncwarp();
  for (int index = 0; index < Fragment::num_elements; ++index)
    target.x[index] = matrix[__weft::elementOffset<typename Fragment::__layout>(
        index, stride, order == mem_row_major)];
  __syncwarp();
}

template <class Use, int m, int n, int k, class Element, class Order>
__WEFT_DEVICE void load_matrix_sync(fragment<Use, m, n, k, Element, Order> &target,
                                    const typename __weft::MatrixElement<Element>::Storage *matrix,
                                    unsigned stride) {
  static_assert(!__is_same(Order, void), "an accumulator is loaded with a layout");
  using Fragment = fragment<Use, m, n, k, Element, Order>;
  constexpr bool rowMajor = __is_same(Order, row_major);
  if constexpr (Fragment::__spread && rowMajor == __is_same(Use, matrix_a)) {
    // A word's elements are neighbours in memory.
    __syncwarp();
    for (int index = 0; index < Fragment::num_elements; index += Fragment::__layout::perWord) {
      const unsigned word = *reinterpret_cast<const unsigned *>(
          matrix + __weft::elementOffset<typename Fragment::__layout>(index, stride, rowMajor));
      __builtin_memcpy(static_cast<void *>(&target.x[index]), &word, sizeof word);
    }
    __syncwarp();
  } else {
    load_matrix_sync(target, matrix, stride, rowMajor ? mem_row_major : mem_col_major);
  }
}

template <int m, int n, int k, class Element>
__WEFT_DEVICE void store_matrix_sync(Element *matrix,
                                     const fragment<accumulator, m, n, k, Element> &source,
                                     unsigned stride, layout_t order) {
  using Layout = __weft::FragmentLayout<accumulator, m, n, k>;
  __syncwarp();
  for (int index = 0; index < Layout::count; ++index)
    matrix[__weft::elementOffset<Layout>(index, stride, order == mem_row_major)] = source.x[index];
  __syncwarp();
}

/// `d = a * b + c`.
template <int m, int n, int k, class Result, class Operand, class OrderOfA, class OrderOfB,
          class Addend>
__WEFT_DEVICE void mma_sync(fragment<accumulator, m, n, k, Result> &d,
                            const fragment<matrix_a, m, n, k, Operand, OrderOfA> &a,
                            const fragment<matrix_b, m, n, k, Operand, OrderOfB> &b,
                            const fragment<accumulator, m, n, k, Addend> &c) {
  using Layout = __weft::FragmentLayout<accumulator, m, n, k>;
  using Factor = __weft::MatrixElement<Operand>;
  if constexpr (fragment<matrix_a, m, n, k, Operand, OrderOfA>::__spread) {
    unsigned left[m / 4], right[n / 4], sums[Layout::count];
    __builtin_memcpy(left, a.x, sizeof left);
    __builtin_memcpy(right, b.x, sizeof right);
    for (int index = 0; index < Layout::count; ++index)
      sums[index] = __float_as_uint(__weft::MatrixElement<Addend>::value(c.x[index]));
    for (int index = 0; index < Layout::count; ++index) {
      const unsigned *rows = left + index % (m / 4) / 4 * 4, *columns = right + index / (m / 4) * 2;
      const unsigned *tile = sums + index / 4 * 4;
      unsigned sum =
          __weft_mma(Factor::factor, Factor::factor, index % 4, rows[0], rows[1], rows[2], rows[3],
                     columns[0], columns[1], tile[0], tile[1], tile[2], tile[3]);
      __weft::assignElement(d.x[index], __uint_as_float(sum));
    }
    return;
  }
  for (int index = 0; index < Layout::count; ++index) {
    auto sum = __weft::MatrixElement<Addend>::value(c.x[index]);
    for (int step = 0; step < k; ++step)
      sum += Factor::value(a.x[Layout::rowIndex(index) * k + step]) *
             Factor::value(b.x[Layout::columnIndex(index) * k + step]);
    __weft::assignElement(d.x[index], sum);
  }
}

} // namespace wmma
} // namespace nvcuda
#endif
