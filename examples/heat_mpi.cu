// Heat spreads over a plate whose rows are divided among MPI ranks. After each step, neighbours
// swap their edge rows. Rank 0 then checks the whole plate against plain loops.
//
//   weftcc -ccbin mpicxx examples/heat_mpi.cu -o heat && mpirun -n 4 ./heat
//
// The ranks share one kernel cache, so only the first to launch the kernel compiles it.
#include <mpi.h>

#include <cmath>
#include <cstdio>
#include <vector>

constexpr int width = 256, rowsPerRank = 64, steps = 50;

/// The temperature of a cell after one step. The plate's sides stay as they are.
__host__ __device__ float nextAt(const float *cell, int column) {
  if (column == 0 || column == width - 1)
    return *cell;
  return 0.2f * (*cell + cell[-1] + cell[1] + cell[-width] + cell[width]);
}

/// Each array has one row more at each end, which is a neighbour's.
__global__ void step(float *next, const float *now) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  int index = (blockIdx.y + 1) * width + column;
  next[index] = nextAt(now + index, column);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

/// Sends one row to a rank and receives another. Rows go through the host, so any MPI will do.
void shiftRow(const float *sent, int to, float *received, int from) {
  float row[width];
  check(cudaMemcpy(row, sent, sizeof row, cudaMemcpyDeviceToHost));
  MPI_Sendrecv_replace(row, width, MPI_FLOAT, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (from != MPI_PROC_NULL)
    check(cudaMemcpy(received, row, sizeof row, cudaMemcpyHostToDevice));
}

/// Returns this rank's rows of the plate after all the steps.
std::vector<float> solvePart(const std::vector<float> &plate, int rank, int ranks) {
  constexpr int cells = rowsPerRank * width;
  constexpr size_t bytes = (cells + 2 * width) * sizeof(float);
  int devices = 0;
  check(cudaGetDeviceCount(&devices));
  check(cudaSetDevice(rank % devices));
  float *now, *next;
  for (float **array : {&now, &next}) {
    check(cudaMalloc(array, bytes));
    check(cudaMemcpy(*array, &plate[rank * cells], bytes, cudaMemcpyHostToDevice));
  }

  int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  for (int time = 0; time < steps; ++time) {
    step<<<dim3(width / 128, rowsPerRank), 128>>>(next, now);
    std::swap(now, next);
    shiftRow(now + width, above, now + width + cells, below);
    shiftRow(now + cells, below, now, above);
  }

  std::vector<float> part(cells);
  check(cudaMemcpy(part.data(), now + width, cells * sizeof(float), cudaMemcpyDeviceToHost));
  check(cudaFree(now));
  check(cudaFree(next));
  return part;
}

int countWrongCells(const std::vector<float> &result, std::vector<float> plate) {
  std::vector<float> next = plate;
  for (int time = 0; time < steps; ++time) {
    for (size_t index = width; index < plate.size() - width; ++index)
      next[index] = nextAt(&plate[index], index % width);
    plate.swap(next);
  }
  int wrong = 0;
  for (size_t index = 0; index < result.size(); ++index)
    wrong += !(std::fabs(result[index] - plate[index + width]) < 1e-3f);
  return wrong;
}

int main(int argumentCount, char **arguments) {
  MPI_Init(&argumentCount, &arguments);
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  std::vector<float> plate((ranks * rowsPerRank + 2) * width);
  for (size_t index = 0; index < plate.size(); ++index)
    plate[index] = index * 37 % 101;
  std::vector<float> part = solvePart(plate, rank, ranks), result(ranks * part.size());
  MPI_Gather(part.data(), part.size(), MPI_FLOAT, result.data(), part.size(), MPI_FLOAT, 0,
             MPI_COMM_WORLD);
  MPI_Finalize();
  if (rank != 0)
    return 0;
  int wrong = countWrongCells(result, plate);
  std::printf("%d ranks, %d of %zu cells wrong\n", ranks, wrong, result.size());
  return wrong != 0;
}
