// A loop node, whose body is captured and holds a two-way branch, follows a Collatz sequence. A
// switch node then picks a body by the number of steps.
#include "../../../conformance/check.h"

using Condition = cudaGraphConditionalHandle;
enum { Number, Steps, Choice };

__global__ void testOdd(int *state, Condition odd) {
  cudaGraphSetConditional(odd, state[Number] & 1);
}
__global__ void triple(int *state) { state[Number] = 3 * state[Number] + 1; }
__global__ void halve(int *state) { state[Number] /= 2; }
__global__ void choose(int *state, int choice) { state[Choice] = choice; }
__global__ void count(int *state, Condition again, Condition steps) {
  cudaGraphSetConditional(again, state[Number] != 1);
  cudaGraphSetConditional(steps, ++state[Steps] % 4);
}

cudaStream_t stream;

template <class Launches>
void captureInto(cudaGraph_t graph, Launches launches) {
  CUDA(cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0,
                                     cudaStreamCaptureModeGlobal));
  launches();
  CUDA(cudaStreamEndCapture(stream, nullptr));
}

/// Adds the node after what has been captured, and returns its bodies.
cudaGraph_t *captureConditional(Condition handle, cudaGraphConditionalNodeType type,
                                unsigned size) {
  cudaStreamCaptureStatus status;
  cudaGraph_t graph;
  const cudaGraphNode_t *last;
  size_t lastCount;
  CUDA(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &last, &lastCount));
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  parameters.conditional = {handle, type, size};
  cudaGraphNode_t node;
  CUDA(cudaGraphAddNode(&node, graph, last, lastCount, &parameters));
  CUDA(cudaStreamUpdateCaptureDependencies(stream, &node, 1, cudaStreamSetCaptureDependencies));
  return parameters.conditional.phGraph_out;
}

int main() {
  int *state;
  CUDA(cudaMallocManaged(&state, 3 * sizeof(int)));
  CUDA(cudaStreamCreate(&stream));
  cudaGraph_t graph, *loop, *cases, *sides;
  Condition again, odd, steps;
  CUDA(cudaGraphCreate(&graph, 0));
  CUDA(cudaGraphConditionalHandleCreate(&again, graph, 1, cudaGraphCondAssignDefault));
  CUDA(cudaGraphConditionalHandleCreate(&steps, graph));
  captureInto(graph, [&] {
    loop = captureConditional(again, cudaGraphCondTypeWhile, 1);
    cases = captureConditional(steps, cudaGraphCondTypeSwitch, 3);
  });
  CUDA(cudaGraphConditionalHandleCreate(&odd, *loop));
  captureInto(*loop, [&] {
    testOdd<<<1, 1, 0, stream>>>(state, odd);
    sides = captureConditional(odd, cudaGraphCondTypeIf, 2);
    count<<<1, 1, 0, stream>>>(state, again, steps);
  });
  captureInto(sides[0], [&] { triple<<<1, 1, 0, stream>>>(state); });
  captureInto(sides[1], [&] { halve<<<1, 1, 0, stream>>>(state); });
  for (int i = 0; i < 3; ++i)
    captureInto(cases[i], [&] { choose<<<1, 1, 0, stream>>>(state, 10 + i); });
  cudaGraphExec_t executable;
  CUDA(cudaGraphInstantiate(&executable, graph, 0));
  CUDA(cudaGraphDestroy(graph));

  // From 3 there are 7 steps, for which the switch has no body.
  for (auto [start, length, choice] : {int3{6, 8, 10}, int3{5, 5, 11}, int3{3, 7, 0}}) {
    state[Number] = start, state[Steps] = state[Choice] = 0;
    CUDA(cudaGraphLaunch(executable, stream));
    CUDA(cudaStreamSynchronize(stream));
    EXPECT(state[Number] == 1 && state[Steps] == length && state[Choice] == choice);
  }
  return pass();
}
