//===- Faults.cpp - Surviving a kernel's bad memory access ----------------===//
#include "Cpu/Faults.h"

#include <csetjmp>
#include <csignal>

namespace weft::runtime {
namespace {

thread_local sigjmp_buf *volatile escape = nullptr;
thread_local FaultGroup *volatile group = nullptr;
struct sigaction programSegvAction, programBusAction;

/// Tells a group's signal from any that the program sends.
char groupSignalTag;

void onFault(int signal, siginfo_t *info, void *context) {
  // It may come late, when the thread has gone on to other work.
  if (info->si_code == SI_QUEUE && info->si_value.sival_ptr == &groupSignalTag &&
      !(escape && group && group->hasFailed()))
    return;
  if (escape)
    siglongjmp(*escape, 1);
  const struct sigaction &action = signal == SIGSEGV ? programSegvAction : programBusAction;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    sigaction(signal, &action, nullptr);
    raise(signal);
  } else if (action.sa_flags & SA_SIGINFO) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
}

void installHandler() {
  struct sigaction action{};
  action.sa_sigaction = onFault;
  // The signal stays unblocked, so there is no mask to save at each launch.
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK | SA_RESTART;
  sigaction(SIGSEGV, &action, &programSegvAction);
  sigaction(SIGBUS, &action, &programBusAction);
}

} // namespace

bool runCatchingFaults(void (*run)(const void *), const void *argument) {
  static std::once_flag installed;
  std::call_once(installed, installHandler);
  sigjmp_buf target;
  if (sigsetjmp(target, /*savemask=*/0) != 0) {
    escape = nullptr;
    return false;
  }
  escape = &target;
  run(argument);
  escape = nullptr;
  return true;
}

void abandonKernel() { siglongjmp(*escape, 1); }

bool FaultGroup::run(const std::function<void()> &body) {
  std::unique_lock lock(mutex);
  members.push_back(pthread_self());
  lock.unlock();
  group = this;
  const bool hasEnded = runCatchingFaults([&] {
    if (failed)
      abandonKernel();
    body();
  });
  group = nullptr;
  lock.lock();
  std::erase(members, pthread_self());
  if (!hasEnded && !failed.exchange(true))
    for (pthread_t member : members)
      pthread_sigqueue(member, SIGBUS, {.sival_ptr = &groupSignalTag});
  return hasEnded;
}

} // namespace weft::runtime
