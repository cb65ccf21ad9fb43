// Runs one thread's program as a kernel, and on the host one thread after another, and compares the
// memory that they leave. The program must be free of races.
#pragma once
#include "../../../conformance/check.h"

#include <functional>
#include <ucontext.h>

#define BOTH __host__ __device__

/// The threads of one block as coroutines, which take turns between barriers.
class HostBlock {
public:
  enum class State { Ready, AtWarpBarrier, AtBlockBarrier, Done };

  static void run(unsigned count, std::function<void(unsigned)> program) {
    body = program;
    states.assign(count, State::Ready);
    for (unsigned i = 0; i < count; ++i) {
      getcontext(&contexts[i]);
      contexts[i].uc_stack = {stacks[i], 0, sizeof stacks[i]};
      makecontext(&contexts[i], [] { body(current), wait(State::Done); }, 0);
    }
    do {
      for (current = 0; current < count; ++current)
        if (states[current] == State::Ready)
          swapcontext(&scheduler, &contexts[current]);
    } while (release(State::AtWarpBarrier) || release(State::AtBlockBarrier));
  }
  static void wait(State state) {
    states[current] = state;
    swapcontext(&contexts[current], &scheduler);
  }
  static int shuffle(int value, unsigned lane) {
    offered[current] = value;
    wait(State::AtWarpBarrier);
    value = offered[current / 32 * 32 + lane % 32];
    wait(State::AtWarpBarrier);
    return value;
  }

private:
  static bool release(State waiting) {
    bool any = false;
    for (State &state : states)
      if (state == waiting)
        state = State::Ready, any = true;
    return any;
  }
  static inline std::function<void(unsigned)> body;
  static inline std::vector<State> states;
  static inline ucontext_t scheduler, contexts[1024];
  static inline char stacks[1024][16384];
  static inline int offered[1024];
  static inline unsigned current;
};

#ifdef __CUDA_ARCH__
#define SHARED __shared__
BOTH inline void syncBlock() { __syncthreads(); }
BOTH inline void syncWarp() { __syncwarp(); }
BOTH inline int shuffle(int value, int lane) { return __shfl_sync(~0U, value, lane); }
BOTH inline int fetchAdd(int *sum, int value) { return atomicAdd(sum, value); }
#else
#define SHARED static
BOTH inline void syncBlock() { HostBlock::wait(HostBlock::State::AtBlockBarrier); }
BOTH inline void syncWarp() { HostBlock::wait(HostBlock::State::AtWarpBarrier); }
BOTH inline int shuffle(int value, int lane) { return HostBlock::shuffle(value, lane); }
BOTH inline int fetchAdd(int *sum, int value) { return (*sum += value) - value; }
#endif

struct Thread {
  uint3 thread, block;
  dim3 blockSize, gridSize;
  BOTH int x() const { return block.x * blockSize.x + thread.x; }
  BOTH int y() const { return block.y * blockSize.y + thread.y; }
  BOTH int z() const { return block.z * blockSize.z + thread.z; }
  BOTH int width() const { return gridSize.x * blockSize.x; }
  BOTH int height() const { return gridSize.y * blockSize.y; }
  BOTH int rank() const { return (z() * height() + y()) * width() + x(); }
};

/// `in` holds small numbers. `out` has `slots` of them for each thread. `absent` is null.
#define PROGRAM(Name) DEFINE_PROGRAM(Name, false)
#define COOPERATIVE_PROGRAM(Name) DEFINE_PROGRAM(Name, true)
#define DEFINE_PROGRAM(Name, cooperates)                                                           \
  struct Name {                                                                                    \
    static constexpr const char *name = #Name;                                                     \
    static constexpr bool waits = cooperates;                                                      \
    BOTH static void run(Thread t, const int *in, int *out, const int *absent, int n);             \
  };                                                                                               \
  BOTH inline void Name::run(Thread t, const int *in, int *out, const int *absent, int n)

constexpr int slots = 8;

BOTH inline int mix(int hash, long long value) { return hash * 31U + unsigned(value) + 7; }

template <class Program>
__global__ void runThreads(const int *in, int *out, const int *absent, int n) {
  Program::run({threadIdx, blockIdx, blockDim, gridDim}, in, out, absent, n);
}

template <class Program>
void expectSameAsHost(dim3 grid, dim3 block, int n) {
  auto position = [](unsigned rank, dim3 size) {
    return make_uint3(rank % size.x, rank / size.x % size.y, rank / size.x / size.y);
  };
  unsigned blocks = grid.x * grid.y * grid.z, threads = block.x * block.y * block.z;
  std::vector<int> input = randomInts(blocks * threads * slots + 65536, 13);
  std::vector<int> want = randomInts(blocks * threads * slots, 100, 2);
  DeviceArray<int> in(input), out(want);
  runThreads<Program><<<grid, block>>>(in.get(), out.get(), nullptr, n);
  for (unsigned b = 0; b < blocks; ++b) {
    auto runThread = [&](unsigned t) {
      Program::run({position(t, block), position(b, grid), block, grid}, input.data(), want.data(),
                   nullptr, n);
    };
    if (Program::waits)
      HostBlock::run(threads, runThread);
    else
      for (unsigned t = 0; t < threads; ++t)
        runThread(t);
  }
  expectEqual(Program::name, out.read(), want);
}

template <class... Programs>
void expectAllSameAsHost(dim3 grid, dim3 block, int n) {
  (expectSameAsHost<Programs>(grid, block, n), ...);
}
