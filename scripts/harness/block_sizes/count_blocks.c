/* A plug-in for QEMU 7 that counts the runs of each block of RISC-V code, between two calls of
 * `getppid`. For each block it prints the address, the count, the last `vsetvli` that ran before
 * it, and its instructions. Debian ships no header for plug-ins, so their calls are declared here.
 */

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int qemu_plugin_version = 1;
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t id, void *block));
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, void (*)(unsigned cpu, void *), int, void *);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t id,
                                              void (*)(uint64_t, unsigned, int64_t, int64_t));
uint64_t qemu_plugin_tb_vaddr(const void *block);
size_t qemu_plugin_tb_n_insns(const void *block);
void *qemu_plugin_tb_get_insn(const void *block, size_t index);
const void *qemu_plugin_insn_data(const void *instruction);
size_t qemu_plugin_insn_size(const void *instruction);

enum { getppidNumber = 173, vsetMask = 0x707F, vsetBits = 0x7057 };

struct Block {
  struct Block *next;
  uint64_t address, runs;
  uint32_t vsetBefore, vsetWithin;
  size_t count;
  uint32_t instructions[];
};

static struct Block *blocks;
static bool isCounting;
static uint32_t lastVset;

static void onRun(unsigned cpu, void *erased) {
  struct Block *block = erased;
  if (isCounting && block->runs++ < 2)
    block->vsetBefore = lastVset;
  if (block->vsetWithin)
    lastVset = block->vsetWithin;
}

static void onTranslate(uint64_t id, void *translated) {
  size_t count = qemu_plugin_tb_n_insns(translated);
  struct Block *block = calloc(1, sizeof(struct Block) + count * sizeof(uint32_t));
  *block =
      (struct Block){.next = blocks, .address = qemu_plugin_tb_vaddr(translated), .count = count};
  blocks = block;
  for (size_t index = 0; index < count; ++index) {
    void *instruction = qemu_plugin_tb_get_insn(translated, index);
    uint32_t *word = &block->instructions[index];
    memcpy(word, qemu_plugin_insn_data(instruction), qemu_plugin_insn_size(instruction));
    if ((*word & vsetMask) == vsetBits)
      block->vsetWithin = *word;
  }
  qemu_plugin_register_vcpu_tb_exec_cb(translated, onRun, 0, block);
}

static void onSystemCall(uint64_t id, unsigned cpu, int64_t number, int64_t result) {
  if (number != getppidNumber)
    return;
  isCounting = !isCounting;
  for (const struct Block *block = blocks; block && !isCounting; block = block->next) {
    if (block->runs == 0)
      continue;
    printf("%" PRIx64 " %" PRIx64 " %" PRIx32, block->address, block->runs, block->vsetBefore);
    for (size_t index = 0; index < block->count; ++index)
      printf(" %" PRIx32, block->instructions[index]);
    putchar('\n');
  }
  fflush(stdout);
}

int qemu_plugin_install(uint64_t id, const void *information, int argc, char **argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, onTranslate);
  qemu_plugin_register_vcpu_syscall_ret_cb(id, onSystemCall);
  return 0;
}
