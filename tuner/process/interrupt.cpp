#include "tuner/process/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <ctime>

namespace redux::tuner {
namespace {

sigset_t interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  return signals;
}

}  // namespace

void defer_interrupts() {
  const sigset_t signals = interrupts();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void check_interrupt() {
  const sigset_t signals = interrupts();
  const timespec no_wait{};
  static std::atomic<bool> has_come = false;  // only one thread receives it, and all must stop
  if (sigtimedwait(&signals, nullptr, &no_wait) > 0) has_come = true;
  if (has_come) throw Interrupted();
}

}  // namespace redux::tuner
