"""`benchmarks/ml` by PyTorch's CPU operators: fused ones where it has them, and in place."""

import torch
from peer import Launch, main
from torch.nn import functional


def uniform(*shape: int, limit: float = 1, dtype: torch.dtype = torch.float32) -> torch.Tensor:
    return torch.empty(shape, dtype=dtype).uniform_(-limit, limit)


def adamw() -> Launch:
    params = uniform(12_000_000)
    params.grad = uniform(12_000_000)
    return torch.optim.AdamW([params], lr=0.01, betas=(0.9, 0.95), fused=True).step


def cross_entropy() -> Launch:
    logits, targets = uniform(512, 32000, limit=6), torch.randint(32000, (512,))
    return lambda: functional.cross_entropy(logits, targets, reduction="none")


def embedding() -> Launch:
    ids, out = torch.randint(50257, (24 * 1024,)), torch.empty(24 * 1024, 768)
    tokens, positions = uniform(50257, 768), uniform(1024, 768)
    return lambda: torch.index_select(tokens, 0, ids, out=out).view(24, 1024, 768).add_(positions)


def gelu() -> Launch:
    x = uniform(4096 * 3072, limit=4)
    return lambda: functional.gelu(x, approximate="tanh")


def layer_norm() -> Launch:
    x, weight, bias = uniform(32768, 768), uniform(768), uniform(768)
    return lambda: functional.layer_norm(x, [768], weight, bias)


def quantise_int8() -> Launch:
    x, zeros = uniform(8192, 4096, limit=3), torch.zeros(8192, dtype=torch.int64)

    def launch() -> torch.Tensor:
        scales = torch.maximum(x.amax(1), -x.amin(1)) / 127
        return torch.quantize_per_channel(x, scales, zeros, 0, torch.qint8)

    return launch


def rms_norm() -> Launch:
    x, weight = uniform(8192, 4096, dtype=torch.bfloat16), uniform(4096, dtype=torch.bfloat16)
    return lambda: functional.rms_norm(x, [4096], weight, 1e-5)


def rotary_embedding() -> Launch:
    """Pairs of neighbours as complex numbers need one pass, which the benchmark's halves do not."""
    query, positions = torch.view_as_complex(uniform(8192, 32, 64, 2)), torch.randint(2048, (8192,))
    turns = torch.polar(torch.ones(2048, 1, 64), uniform(2048, 1, 64, limit=3))
    return lambda: query.mul_(turns[positions])


def silu_and_multiply() -> Launch:
    gate, up = uniform(1536, 2 * 11008, limit=4, dtype=torch.float16).chunk(2, dim=1)
    return lambda: functional.silu(gate).mul_(up)


def softmax() -> Launch:
    x, out = uniform(3072, 4096, limit=4), torch.empty(3072, 4096)
    return lambda: torch.softmax(x, 1, out=out)


BENCHMARKS = [
    adamw,
    cross_entropy,
    embedding,
    gelu,
    layer_norm,
    quantise_int8,
    rms_norm,
    rotary_embedding,
    silu_and_multiply,
    softmax,
]

if __name__ == "__main__":
    main({f"ml/{benchmark.__name__}": benchmark for benchmark in BENCHMARKS})
