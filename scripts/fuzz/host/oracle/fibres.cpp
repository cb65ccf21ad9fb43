//===- fibres.cpp - Run a block's threads, each until it must wait --------===//
//
// A thread takes a fibre when it starts, and keeps it only while it waits. So a kernel that never
// waits runs as a plain loop. `setcontext` makes a system call, so it only starts a fibre, and
// `_longjmp` switches between them.
//
//===----------------------------------------------------------------------===//

// The fortified `longjmp` refuses to change stacks.
#undef _FORTIFY_SOURCE

#include "cuda_runtime.h"

#include <array>
#include <csetjmp>
#include <cstdio>
#include <deque>
#include <memory>
#include <ucontext.h>
#include <vector>

dim3 threadIdx, blockIdx, blockDim, gridDim;
thread_local double dynamicShared[48 * 1024 / sizeof(double)];
extern bool isShaken;

namespace oracle {
namespace {

constexpr int warpSize = 32;
constexpr size_t stackBytes = 128 << 10;

struct Fibre {
  std::jmp_buf resumption;
  bool hasStarted = false;
  /// Its thread's number in the block.
  int rank = 0;
  /// While it waits for its warp: for whom, and with what.
  unsigned members = 0;
  uint64_t brought = 0;
  std::array<uint64_t, warpSize> received;
  std::unique_ptr<char[]> stack{new char[stackBytes]};
};

void (*kernel)(void *);
void *arguments;
/// By rank.
std::vector<dim3> positions;
std::vector<Fibre *> waitingForWarp;
int unstarted, votes, countedVotes;

std::jmp_buf scheduler;
std::deque<Fibre> fibres;
std::deque<Fibre *> runnable;
std::vector<Fibre *> idle, atBarrier;
Fibre *current;
int liveFibres;

void suspend() {
  if (!_setjmp(current->resumption))
    _longjmp(scheduler, 1);
}

void startThreads() {
  for (;;) {
    ++liveFibres;
    while (unstarted) {
      --unstarted;
      current->rank = isShaken ? unstarted : int(positions.size()) - 1 - unstarted;
      threadIdx = positions[current->rank];
      kernel(arguments);
    }
    --liveFibres;
    idle.push_back(current);
    suspend();
  }
}

void resume(Fibre *fibre) {
  current = fibre;
  if (_setjmp(scheduler))
    return;
  if (current->hasStarted)
    _longjmp(current->resumption, 1);
  current->hasStarted = true;
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = current->stack.get(), .ss_flags = 0, .ss_size = stackBytes};
  makecontext(&context, startThreads, 0);
  setcontext(&context);
}

void runBlock() {
  unstarted = positions.size();
  while (unstarted || liveFibres) {
    if (!runnable.empty()) {
      Fibre *fibre = runnable.front();
      runnable.pop_front();
      threadIdx = positions[fibre->rank];
      resume(fibre);
    } else if (unstarted) {
      Fibre *fibre = idle.empty() ? &fibres.emplace_back() : idle.back();
      if (!idle.empty())
        idle.pop_back();
      resume(fibre);
    } else if (int(atBarrier.size()) == liveFibres) {
      runnable.assign(atBarrier.begin(), atBarrier.end());
      atBarrier.clear();
      countedVotes = votes;
      votes = 0;
    } else {
      std::fprintf(stderr, "the threads of a block wait for each other for ever\n");
      std::exit(1);
    }
  }
}

dim3 unflatten(size_t rank, dim3 shape) {
  return dim3(rank % shape.x, rank / shape.x % shape.y, rank / shape.x / shape.y);
}

} // namespace

void runGrid(dim3 grid, dim3 block, void (*launched)(void *), void *launchedArguments) {
  kernel = launched;
  arguments = launchedArguments;
  gridDim = grid;
  blockDim = block;
  positions.clear();
  for (unsigned rank = 0; rank < block.x * block.y * block.z; ++rank)
    positions.push_back(unflatten(rank, block));
  waitingForWarp.assign(positions.size() + warpSize, nullptr);
  size_t blocks = size_t{grid.x} * grid.y * grid.z;
  for (size_t rank = 0; rank < blocks; ++rank) {
    blockIdx = unflatten(isShaken ? blocks - 1 - rank : rank, grid);
    runBlock();
  }
}

int getLane() { return current->rank % warpSize; }

int meetBlock(bool vote) {
  votes += vote;
  atBarrier.push_back(current);
  suspend();
  return countedVotes;
}

const uint64_t *meetWarp(unsigned members, uint64_t bits) {
  current->members = members;
  current->brought = bits;
  waitingForWarp[current->rank] = current;
  Fibre **warp = &waitingForWarp[current->rank - getLane()];
  // What a lane outside the mask gives is not defined.
  std::array<uint64_t, warpSize> values;
  values.fill(isShaken ? 0x35353535 : 0x4b4b4b4b);
  bool isLast = true;
  for (int lane = warpSize - 1; lane >= 0 && isLast; --lane)
    if (members >> lane & 1) {
      isLast = warp[lane] && warp[lane]->members == members;
      values[lane] = isLast ? warp[lane]->brought : 0;
    }
  for (int step = 0; step < warpSize && isLast; ++step)
    if (int lane = isShaken ? warpSize - 1 - step : step; members >> lane & 1) {
      warp[lane]->received = values;
      runnable.push_back(warp[lane]);
      warp[lane] = nullptr;
    }
  suspend();
  return current->received.data();
}

} // namespace oracle
