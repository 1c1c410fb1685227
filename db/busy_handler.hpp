// How a connection waits for a lock that another process holds.
#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <thread>
#include <utility>

namespace redux::db {

class BusyHandler {
 public:
  // `while_waiting` may throw, to end the wait early.
  BusyHandler(std::chrono::milliseconds limit, std::function<void()> while_waiting)
      : limit_(limit), while_waiting_(std::move(while_waiting)) {}

  // Pauses before another try, or returns false to give up. No exception may pass through SQLite.
  bool pause(int pauses_so_far) noexcept try {
    // Even pauses, so that a writer who has waited long has the same chance as a new one.
    constexpr std::chrono::milliseconds length{5};
    if (pauses_so_far * length >= limit_) return false;
    if (while_waiting_) while_waiting_();
    std::this_thread::sleep_for(length);
    return true;
  } catch (...) {
    thrown_ = std::current_exception();
    return false;
  }

  // Throws what ended the last wait early, if anything did.
  void rethrow() {
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  }

 private:
  std::chrono::milliseconds limit_;
  std::function<void()> while_waiting_;
  std::exception_ptr thrown_;
};

}  // namespace redux::db
