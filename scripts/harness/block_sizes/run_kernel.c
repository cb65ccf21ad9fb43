/* Runs a kernel of include/weft/Format/CpuKernel.h on one thread, between two calls of `getppid`.
 *
 *   run_kernel KERNEL.so X Y Z ARGUMENT...
 *
 * An argument is a word in decimal, or the absolute path of a file that is used as an array. */

#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void Entry(const uint64_t *, const uint32_t *, uint64_t, uint64_t, void *);

enum { firstArgument = 5, workspaceAlignment = 256 };

static uint64_t mapArray(const char *path) {
  int file = open(path, O_RDWR);
  void *array = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (array == MAP_FAILED)
    err(1, "%s", path);
  return (uint64_t)array;
}

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  if (!library)
    errx(1, "%s", dlerror());
  Entry *entry = dlsym(library, "weft_kernel_run");
  const uint64_t *workspaceBytes = dlsym(library, "weft_kernel_workspace_bytes");
  void *workspace = aligned_alloc(workspaceAlignment, *workspaceBytes + workspaceAlignment);
  uint32_t grid[] = {atoi(argv[2]), atoi(argv[3]), atoi(argv[4])};
  uint64_t words[argc];
  for (int index = firstArgument; index < argc; ++index)
    words[index] = argv[index][0] == '/' ? mapArray(argv[index]) : strtoull(argv[index], NULL, 10);
  getppid();
  entry(words + firstArgument, grid, 0, (uint64_t)grid[0] * grid[1] * grid[2], workspace);
  getppid();
}
