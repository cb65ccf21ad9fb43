"""The kinds of kernel. Each file writes one, with the near misses of what the optimiser matches."""

from collections.abc import Callable

from ..choices import Choices
from ..kernel import Kernel
from .affine import write_affine
from .collectives import write_collective
from .indices import write_indices
from .maps import write_map
from .nests import write_nest
from .products import write_product, write_staged_product
from .programs import write_cooperative_program, write_program
from .stencils import write_staged_stencil, write_stencil
from .sweeps import write_sweep
from .walks import write_walk

FAMILIES: dict[str, tuple[Callable[[Kernel], None], float]] = {
    "program": (write_program, 13),
    "cooperative": (write_cooperative_program, 16),
    "indices": (write_indices, 10),
    "map": (write_map, 12),
    "stencil": (write_stencil, 7),
    "staged-stencil": (write_staged_stencil, 1),
    "product": (write_product, 8),
    "staged-product": (write_staged_product, 3),
    "sweep": (write_sweep, 3),
    "walk": (write_walk, 9),
    "nest": (write_nest, 3),
    "affine": (write_affine, 12),
    "collective": (write_collective, 9),
}


def choose_family(choices: Choices) -> str:
    return choices.weighted([(name, weight) for name, (_, weight) in FAMILIES.items()])


def write_kernel(family: str, choices: Choices) -> str:
    kernel = Kernel(choices)
    FAMILIES[family][0](kernel)
    return kernel.text()
