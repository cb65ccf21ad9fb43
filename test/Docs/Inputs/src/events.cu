// No back end has this instruction.
__global__ void mark() { asm volatile("pmevent 1;"); }
