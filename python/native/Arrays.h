//===- Arrays.h - Borrowing the memory of an array ------------------------===//
#pragma once

#include "Types.h"

#include <memory>

namespace weft::python {

struct Library;

/// Keeps the array's memory in place while it lives. It needs the GIL throughout.
class Array {
public:
  /// Throws a `Refusal` if `object` is no array, or is on a device that Weft does not drive.
  explicit Array(nb::handle object);

  /// Whether the array's library says on which stream it is queuing work, and that stream.
  bool hasStream() const;
  void *currentStream() const;
  /// For a library that does not say: makes `stream` wait until the array is ready.
  void prepareFor(void *stream) const;

  char *start = nullptr;
  size_t bytes = 0;
  Element element;
  /// A GPU's ordinal, or -1 for the CPU.
  int device = -1;
  bool isContiguous = true, isReadOnly = false;

private:
  struct ReleaseBuffer {
    void operator()(Py_buffer *buffer) const;
  };

  void readBuffer();
  /// Returns false for the rarer element types.
  bool readCupyAttributes();
  void readCapsule();
  void read(const dlpack::Tensor &tensor);

  nb::object object, capsule;
  const Library *library;
  std::unique_ptr<Py_buffer, ReleaseBuffer> buffer;
};

} // namespace weft::python
