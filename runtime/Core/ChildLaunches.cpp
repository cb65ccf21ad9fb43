//===- ChildLaunches.cpp - Kernels that kernels launch --------------------===//
//
// Device code only queues its launches (cuda_device_runtime_api.h). The host waits for each grid,
// reads what it queued and runs that next, so a grid's descendants end before its next sibling
// starts.
//
//===----------------------------------------------------------------------===//
#include "Core/ChildLaunches.h"

#include "Compile/Compiler.h"
#include "Core/Immortal.h"
#include "weft/runtime_state.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace weft::runtime {
namespace {

struct QueuedWork {
  __weft_queued_work header;
  std::string arguments;
};

struct Child {
  std::unique_ptr<Kernel> kernel;
  std::vector<size_t> argumentOffsets;
};

/// A kernel that only device code launches has no host stub to be found by.
struct Children {
  /// A module has one queue, so its grids must not overlap.
  std::mutex running;
  std::map<const char *, Child> byAddress;
};

class Family {
public:
  Family(Kernel &root, cudaStream_t stream, Children &children)
      : root(root), context(root.context), stream(stream), children(children) {}

  void finish() {
    for (takeQueue(); !pending.empty(); takeQueue()) {
      QueuedWork work = std::move(pending.back());
      pending.pop_back();
      run(work);
    }
    if (firstRefusal)
      throw Failure(*firstRefusal);
  }

private:
  /// Waits for the latest grid, and puts what it queued ahead of the other work.
  void takeQueue() {
    context.device.synchronize(stream);
    __weft_launch_queue_state queue = {};
    context.download(&queue, root.segment.launchQueueState(), sizeof queue);
    if (queue.usedBytes == 0)
      return;
    uint64_t usedBytes = std::exchange(queue.usedBytes, 0);
    context.upload(root.segment.launchQueueState(), &queue, sizeof queue);
    if (usedBytes > queue.capacityBytes) {
      context.poison(cudaErrorLaunchPendingCountExceeded);
      fail(cudaErrorLaunchPendingCountExceeded,
           "a grid made too many launches; raise cudaLimitDevRuntimePendingLaunchCount");
    }

    std::string records(usedBytes, '\0');
    context.download(records.data(), queue.buffer, usedBytes);
    std::vector<QueuedWork> queued;
    for (size_t offset = 0; offset < usedBytes;) {
      QueuedWork &work = queued.emplace_back();
      offset += records.copy(reinterpret_cast<char *>(&work.header), sizeof work.header, offset);
      work.arguments = records.substr(offset, work.header.argumentBytes);
      offset += roundUp(work.header.argumentBytes, sizeof work.header);
    }
    for (bool atTail : {true, false})
      for (const QueuedWork &work : std::views::reverse(queued))
        if ((work.header.kind == __weft_queued_tail_launch) == atTail)
          pending.push_back(work);
  }

  void run(QueuedWork &work) {
    __weft_queued_kind kind = work.header.kind;
    if (kind == __weft_queued_launch || kind == __weft_queued_tail_launch)
      return launch(work);
    __weft_queued_transfer transfer = {};
    work.arguments.copy(reinterpret_cast<char *>(&transfer), sizeof transfer);
    if (kind == __weft_queued_copy && transfer.bytes)
      context.device.copyAsync(
          linearCopy(transfer.to, transfer.from, transfer.bytes, cudaMemcpyDeviceToDevice), stream);
    else if (kind == __weft_queued_fill && transfer.bytes)
      context.device.fill({{static_cast<char *>(transfer.to), transfer.bytes},
                           transfer.bytes,
                           1,
                           static_cast<uint8_t>(transfer.value)},
                          stream);
  }

  void launch(QueuedWork &work) {
    const __weft_queued_work &header = work.header;
    const Child &found = findChild(header.kernel);
    Kernel &kernel = *found.kernel;
    std::vector<void *> arguments;
    arguments.reserve(found.argumentOffsets.size());
    for (size_t offset : found.argumentOffsets)
      arguments.push_back(&work.arguments[offset]);
    Launch child = {{header.grid[0], header.grid[1], header.grid[2]},
                    {header.block[0], header.block[1], header.block[2]},
                    arguments.data(),
                    header.sharedBytes,
                    stream};
    child.fromDevice = true;
    try {
      kernel.validate(child);
    } catch (const Failure &failure) {
      // In CUDA the other launches go on too.
      if (!firstRefusal)
        firstRefusal = {failure.code, "device code made a launch of '" +
                                          demangle(kernel.signature.name) + "' that is not valid"};
      return;
    }
    kernel.launch(child);
  }

  /// A kernel's address in device code is that of a constant: the offset of each argument, in
  /// decimal and followed by a space, and then the name.
  const Child &findChild(const char *address) {
    Child &child = children.byAddress[address];
    if (child.kernel)
      return child;
    const std::string &data = root.module.image().data;
    size_t offset = address - root.segment.start();
    require(offset < data.size(), cudaErrorInvalidDeviceFunction);
    std::vector<std::string> words;
    for (auto word : std::views::split(std::string_view(&data[offset]), ' '))
      words.emplace_back(word.begin(), word.end());
    child.kernel = std::make_unique<Kernel>(context, root.module,
                                            checked(root.module.findKernel(words.back())));
    child.kernel->maxDynamicSharedBytes =
        context.limits.sharedBytesOptIn - child.kernel->signature.staticSharedBytes;
    words.pop_back();
    for (const std::string &word : words)
      child.argumentOffsets.push_back(std::stoul(word));
    return child;
  }

  Kernel &root;
  Context &context;
  cudaStream_t stream;
  Children &children;
  /// The last is next.
  std::vector<QueuedWork> pending;
  std::optional<Failure> firstRefusal;
};

} // namespace

void launchWithChildren(Kernel &kernel, const Launch &launch) {
  if (!kernel.segment.launchQueueState())
    return kernel.launch(launch);
  auto &children = immortal<Children>();
  std::lock_guard lock(children.running);
  kernel.launch(launch);
  Family(kernel, launch.stream, children).finish();
}

} // namespace weft::runtime
