// A kernel that follows pointers takes every buffer. Here each allocation has one of its own.
//
// RUN: weftcc %s -o %t
// RUN: env WEFT_OPENCL_SVM=0 DISGUISE_ALLOCATION=65536 %t 2>&1 | FileCheck %s

struct Node {
  Node *next;
  int length;
};

__global__ void measure(Node *head) {
  for (Node *node = head; node; node = node->next)
    ++head->length;
}

int main() {
  // CHECK: cudaSuccess 8
  // CHECK-NEXT: cudaSuccess 9
  // CHECK-NEXT: cudaSuccess 48
  // CHECK-NEXT: kernel 'measure(Node*)' follows pointers, so it can reach at most 48 buffers
  // CHECK-NEXT: cudaErrorLaunchOutOfResources 0
  Node *head = nullptr;
  for (int count = 1; count <= 49; ++count) {
    Node node = {head, 0};
    cudaMalloc(&head, 40000);
    cudaMemcpy(head, &node, sizeof node, cudaMemcpyHostToDevice);
    if (count != 8 && count != 9 && count < 48)
      continue;
    measure<<<1, 1>>>(head);
    cudaMemcpy(&node, head, sizeof node, cudaMemcpyDeviceToHost);
    printf("%s %d\n", cudaGetErrorName(cudaGetLastError()), node.length);
    fflush(stdout);
  }
}
