#include "tuner/report/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "runtime/src/system/environment.hpp"

namespace redux::tuner {
namespace {

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(std::size_t steps, double work, std::optional<Seconds> budget)
    : steps_(steps),
      work_(work),
      budget_(budget),
      on_terminal_(isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb") {}

Progress::~Progress() { erase(); }

void Progress::advance(double work, const std::string& what) {
  ++steps_done_;
  work_done_ += work;
  latest_ = what;
  if (on_terminal_) return tick();
  if (steps_done_ < steps_ && Clock::now() - last_shown_ < Seconds(1)) return;
  last_shown_ = Clock::now();
  fmt::print(stderr, "[{}/{}] {}; {}\n", steps_done_, steps_, latest_, time_left());
}

void Progress::tick() {
  if (on_terminal_ && Clock::now() - last_shown_ > Seconds(0.1)) draw();
}

void Progress::note(const std::string& line) {
  erase();
  fmt::print(stderr, "{}\n", line);
  if (on_terminal_) draw();
}

std::string Progress::time_left() const {
  if (steps_done_ == steps_) return "done";
  // The first steps wait for most of the compiling.
  if (work_done_ < 0.2 * work_ && (work_done_ == 0 || Clock::now() - start_ < Seconds(30)))
    return "starting";
  const Seconds elapsed = Clock::now() - start_;
  Seconds left = elapsed * (work_ - work_done_) / work_done_;
  if (budget_) left = std::clamp(*budget_ - elapsed, Seconds(0), left);
  const auto seconds = static_cast<long>(std::ceil(left.count()));
  return seconds < 120 ? fmt::format("{} s left", seconds)
                       : fmt::format("{} min left", (seconds + 30) / 60);
}

void Progress::draw() {
  constexpr std::size_t cells = 24;
  const auto filled = static_cast<std::size_t>(cells * work_done_ / work_);
  const std::string line = fmt::format("[{:.<{}}] {}/{}  {}  {}", std::string(filled, '#'), cells,
                                       steps_done_, steps_, time_left(), latest_);
  fmt::print(stderr, "\r{}\x1b[K", line.substr(0, terminal_width() - 1));
  last_shown_ = Clock::now();
}

void Progress::erase() const {
  if (on_terminal_) std::fputs("\r\x1b[K", stderr);
}

}  // namespace redux::tuner
