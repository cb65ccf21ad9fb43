// RUN: weftcc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:

struct Wide {
  long double sum[2];
};
struct Node : Wide {
  Node *next;
};
struct Plain {
  double sum;
  Plain *next;
};

namespace inner {
// CHECK: long-double.cu:[[@LINE+1]]:30: warning: 'Node *' holds a 'long double'
__global__ void follow(Node *list, int *found) { *found = list->next != nullptr; }
} // namespace inner

// CHECK: long-double.cu:[[@LINE+1]]:{{[0-9]+}}: warning: 'Wide' holds a 'long double'
template <typename T> __global__ void take(T value) {}

void launch() {
  take<<<1, 1>>>(Wide());
  take<<<1, 1>>>(Plain());
}
