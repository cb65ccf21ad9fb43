//===- Kernel.h - Launching a kernel from Python --------------------------===//
#pragma once

#include "Arrays.h"
#include "weft/embed.h"

#include <span>

namespace weft::python {

/// While this is set, the thread's launches do nothing: PyTorch is tracing, with tensors that have
/// no memory and sizes that have no value.
extern thread_local bool skipsLaunches;

/// Raises the exception of weft/_errors.py that suits a failure. `subject` starts the message.
void check(const __weft_outcome &outcome, const std::string &subject);

struct Kernel {
  /// From the compiler's description (lib/Frontend/Interface.cpp).
  Kernel(void *module, nb::handle description, bool isSanitized);

  /// As in the source: `saxpy(float a, const float *x)`.
  std::string signature() const;

  std::string name;
  bool isSanitized;
  std::vector<Type::Field> parameters;
  size_t parameterBytes = 0;
  const void *stub;
};

/// A kernel with what CUDA puts between `<<<` and `>>>`.
class Launcher {
public:
  Launcher(nb::handle_t<Kernel> kernel, nb::handle grid, nb::handle block, nb::handle sharedBytes,
           nb::handle stream, std::optional<int> device, bool cooperative);

  /// `named` is a dictionary, or null.
  void operator()(const nb::tuple &positional, nb::handle named) const;

private:
  /// Sets one value for each parameter.
  void bind(const nb::tuple &positional, nb::handle named, std::span<nb::handle> values) const;
  void chooseStream(std::span<const Array> arrays, __weft_guest_launch &launch) const;
  [[noreturn]] void raise(const Refusal &refusal, const std::string &subject) const;

  const Kernel &kernel;
  __weft_guest_launch configuration = {};
  std::optional<int> device;
  std::optional<void *> stream;
  nb::object kernelOwner, streamOwner;
};

} // namespace weft::python
