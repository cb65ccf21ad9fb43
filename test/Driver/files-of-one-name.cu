// Two sources that are compiled from one path keep their own kernels, linked together or apart.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: sed 's/PART/1/g' %s > part.cu && weftcc -dc part.cu -o first.o
// RUN: sed 's/PART/2/g' %s > part.cu && weftcc -dc part.cu -o second.o
// RUN: weftcc -dc -DMAIN %s -o main.o
// RUN: weftcc main.o first.o second.o -o together && ./together | FileCheck %s
// RUN: weftcc -dlink first.o -o linked.o && ar rc libfirst.a first.o linked.o
// RUN: weftcc main.o second.o -L. -lfirst -o apart && ./apart | FileCheck %s
// CHECK: 1 2 20

#ifdef MAIN
int run1(), run2();
// The host reaches another file's managed variable.
extern __managed__ int tens2;
int main() { printf("%d %d %d\n", run1(), run2(), tens2); }
#else
__managed__ int tensPART = PART0;
static __global__ void put(int *out) { *out = PART; }

int runPART() {
  int *out;
  cudaMallocManaged(&out, sizeof(int));
  put<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  return *out;
}
#endif
