// Some of the benchmarks as one would port them to OpenCL C: the same algorithm and work-groups.

kernel void vectorMultiply(global const float *a, global const float *b, global float *c, int n) {
  int i = get_global_id(0);
  if (i < n)
    c[i] = a[i] * b[i];
}

kernel void matmul(global const float *a, global const float *b, global float *c, int m, int n,
                   int k) {
  int row = get_global_id(1), col = get_global_id(0);
  if (row < m && col < n) {
    float sum = 0.0f;
    for (int i = 0; i < k; ++i)
      sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
  }
}

kernel void gelu(global const float *in, global float *out, int n) {
  int i = get_global_id(0);
  if (i < n) {
    float x = in[i];
    out[i] = 0.5f * x * (1.0f + tanh(0.7978845608f * (x + 0.044715f * x * x * x)));
  }
}

// Shuffles become a tree in local memory.
kernel void softmax(global const float *in, global float *out, int cols) {
  local float partial[256];
  global const float *x = in + get_group_id(0) * cols;
  global float *y = out + get_group_id(0) * cols;
  int tid = get_local_id(0);

  float highest = -INFINITY;
  for (int i = tid; i < cols; i += 256)
    highest = fmax(highest, x[i]);
  partial[tid] = highest;
  for (int stride = 128; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (tid < stride)
      partial[tid] = fmax(partial[tid], partial[tid + stride]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  highest = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);

  float sum = 0.0f;
  for (int i = tid; i < cols; i += 256)
    sum += exp(x[i] - highest);
  partial[tid] = sum;
  for (int stride = 128; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (tid < stride)
      partial[tid] += partial[tid + stride];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  float scale = 1.0f / partial[0];
  for (int i = tid; i < cols; i += 256)
    y[i] = exp(x[i] - highest) * scale;
}

kernel void tiledTranspose(global const float *restrict in, global float *restrict out, int rows,
                           int cols) {
  local float staged[32][33];
  int tx = get_local_id(0), ty = get_local_id(1);
  int top = get_group_id(1) * 32, left = get_group_id(0) * 32;
  for (int i = 0; i < 32; i += 8)
    if (top + ty + i < rows && left + tx < cols)
      staged[ty + i][tx] = in[(top + ty + i) * cols + left + tx];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < 32; i += 8)
    if (top + tx < rows && left + ty + i < cols)
      out[(left + ty + i) * rows + top + tx] = staged[tx][ty + i];
}

kernel void histogram(global const uchar *in, global uint *bins, int n) {
  local uint counts[256];
  int tid = get_local_id(0);
  counts[tid] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0))
    atomic_inc(&counts[in[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (counts[tid] != 0)
    atomic_add(&bins[tid], counts[tid]);
}
