/*===- runtime_state.h - What device code and the runtime share -----------===*
 *
 * The runtime finds a module's instance of each struct by its variable's name. Built programs
 * depend on these layouts: a change needs a new name.
 *
 *===----------------------------------------------------------------------===*/
#pragma once

/* `__weft_output`: the calls to `printf` since the last synchronisation. */
struct __weft_output_state {
  unsigned char *buffer;
  unsigned long long capacityBytes;
  /* Counts the records that did not fit, too. */
  unsigned long long usedBytes;
};

/* The arguments follow, each at its own alignment, and then padding to a multiple of 16 bytes. */
struct __weft_output_record {
  const char *format;
  unsigned long long argumentBytes;
};

struct __weft_failed_assertion {
  const char *condition, *file, *function;
  unsigned line, block[3], thread[3];
};

/* `__weft_failure`. It has no separate buffer, so a kernel with an `assert` still stores nothing
 * through a pointer that the optimiser cannot trace. */
struct __weft_failure_state {
  unsigned trapped;
  unsigned assertionCount;
  struct __weft_failed_assertion assertions[8];
};

/* `__weft_heap`: a pointer to this, followed by the blocks. All modules share one. */
struct __weft_heap_state {
  unsigned long long capacityBytes, usedBytes;
  /* For each power of two, a list of free blocks: the first one's offset divided by 16, and in the
   * high half a count of changes. */
  unsigned long long freeLists[38];
};

/* `__weft_grid_launch`. The runtime sets `isCooperative` for as long as such a launch runs. */
struct __weft_grid_launch_state {
  unsigned isCooperative, wasMisused;
};

/* `__weft_launch_queue`: what kernels have asked for, which the runtime does once they have ended.
 */
struct __weft_launch_queue_state {
  unsigned char *buffer;
  /* As in `__weft_output_state`. */
  unsigned long long capacityBytes, usedBytes;
};

enum __weft_queued_kind {
  __weft_queued_nothing,
  __weft_queued_launch,
  __weft_queued_tail_launch,
  __weft_queued_copy,
  __weft_queued_fill
};

/* Its arguments follow, each at its own alignment, and then padding to this struct's size. */
struct __attribute__((aligned(64))) __weft_queued_work {
  enum __weft_queued_kind kind;
  unsigned argumentBytes;
  const char *kernel;
  unsigned grid[3], block[3], sharedBytes;
};

/* The arguments of a copy, or of a fill with `value`. */
struct __weft_queued_transfer {
  void *to;
  const void *from;
  unsigned long long bytes;
  int value;
};
