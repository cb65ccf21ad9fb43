// A device pointer means the same after arithmetic on the host, inside a struct, and stored in
// device memory by either side, however many allocations there are.
#include "../../../conformance/check.h"

struct Node {
  Node *next;
  int *value;
};

struct Span {
  int *begin, *end;
};

__global__ void fillFrom(int *values, int first) {
  values[first + threadIdx.x] = first + threadIdx.x;
}

__global__ void link(Node *node, Node *next, Span span) {
  node->next = next;
  node->value = span.end - 1;
  *node->value = int(span.end - span.begin);
}

__global__ void sumList(const Node *node, int *sum) {
  for (; node; node = node->next)
    *sum += *node->value;
}

int main() {
  // The pointer itself lies below its allocation.
  constexpr int first = 100000;
  int *values, last = 0;
  CUDA(cudaMalloc(&values, 32 * sizeof(int)));
  fillFrom<<<1, 32>>>(values - first, first);
  CUDA(cudaMemcpy(&last, values + 31, sizeof last, cudaMemcpyDeviceToHost));
  EXPECT(last == first + 31);

  // Each is as large as those before it together, so they cannot all share one buffer.
  DeviceArray<int> sum(1);
  std::vector<char *> blocks;
  Node *head = nullptr;
  int expected = 0;
  for (size_t bytes = 24 << 20; bytes < 200 << 20; bytes *= 2) {
    CUDA(cudaMalloc(&blocks.emplace_back(), bytes));
    Node *node = reinterpret_cast<Node *>(blocks.back() + bytes) - 1, onHost;
    Span span = {reinterpret_cast<int *>(blocks.back()), reinterpret_cast<int *>(node)};
    link<<<1, 1>>>(node, head, span);
    CUDA(cudaMemcpy(&onHost, node, sizeof onHost, cudaMemcpyDeviceToHost));
    EXPECT(onHost.next == head && onHost.value == span.end - 1);
    head = node;
    expected += int(span.end - span.begin);

    CUDA(cudaMemset(sum.get(), 0, sizeof(int)));
    sumList<<<1, 1>>>(head, sum.get());
    expectEqual("sum", sum.read(), {expected});
  }

  sumList<<<1, 1>>>(nullptr, sum.get());
  expectEqual("sum", sum.read(), {expected});

  // The host can add to the list, and memory that is freed leaves the rest in reach.
  Node added = {nullptr, values + 31};
  CUDA(cudaMemcpy(head, &added, sizeof added, cudaMemcpyDefault));
  for (size_t index = 0; index + 1 < blocks.size(); ++index)
    CUDA(cudaFree(blocks[index]));
  sumList<<<1, 1>>>(head, sum.get());
  expectEqual("sum", sum.read(), {expected + last});
  return pass();
}
