"""An operator with a gradient. As a script, it is one rank of a job that trains with it."""

import torch
import weft

kernels = weft.compile("""
__global__ void cube(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * x[i] * x[i];
}
__global__ void cubeGradient(const float *x, const float *dy, float *dx, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) dx[i] = 3 * x[i] * x[i] * dy[i];
}
""")


@weft.torch.custom_op("demo::cube")
def cube(x: torch.Tensor) -> torch.Tensor:
    y, n = x.new_empty(x.shape), x.numel()
    kernels.cube[(n + 255) // 256, 256](x.contiguous(), y, n)
    return y


@weft.torch.custom_op("demo::cube_gradient")
def cube_gradient(x: torch.Tensor, dy: torch.Tensor) -> torch.Tensor:
    dx, n = x.new_empty(x.shape), x.numel()
    kernels.cubeGradient[(n + 255) // 256, 256](x.contiguous(), dy.contiguous(), dx, n)
    return dx


cube.register_autograd(
    lambda ctx, dy: cube_gradient(*ctx.saved_tensors, dy),
    setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
)


if __name__ == "__main__":
    torch.distributed.init_process_group("gloo")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    layer = torch.nn.Linear(1, 1, bias=False, device=device)
    torch.nn.init.ones_(layer.weight)
    model = torch.nn.parallel.DistributedDataParallel(layer)
    cube(model(torch.full((1, 1), torch.distributed.get_rank() + 1.0, device=device))).backward()
    print(f"gradient {layer.weight.grad.item()}\n", end="")
    torch.distributed.destroy_process_group()
