//===- LockedFile.cpp - Taking turns with other processes -----------------===//
#include "Compile/LockedFile.h"

#include <fcntl.h>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

using namespace std::chrono_literals;

namespace weft::runtime {

LockedFile::LockedFile(const std::filesystem::path &file, std::chrono::seconds patience)
    : descriptor(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)) {
  // A blocking `flock` can be given a time limit only by a signal, and those are the program's.
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(5ms);
}

LockedFile::~LockedFile() {
  flock(descriptor, LOCK_UN); // Closing is not enough if the program has forked meanwhile.
  close(descriptor);
}

} // namespace weft::runtime
