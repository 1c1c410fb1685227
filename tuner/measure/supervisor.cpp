#include "tuner/measure/supervisor.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <set>
#include <utility>

#include "tuner/measure/protocol.hpp"

namespace redux::tuner {
namespace {

// Starting CUDA, allocating and filling, where no candidate is to blame.
constexpr Seconds setup_timeout{300};

Reply last_words(int wait_status) {
  const auto failure = [](redux_status status, const std::string& reason) {
    return Reply{.kind = Reply::Kind::failed, .reason = reason, .status = status};
  };
  if (!WIFSIGNALED(wait_status)) {
    return failure(REDUX_ERROR_INTERNAL,
                   fmt::format("the worker ended with status {}", WEXITSTATUS(wait_status)));
  }
  const int signal = WTERMSIG(wait_status);
  if (signal == SIGKILL) {
    return failure(
        REDUX_ERROR_OUT_OF_MEMORY,
        "the worker was killed, perhaps for lack of host memory; the same command goes on "
        "from here");
  }
  // These come from a terminal, a job scheduler or a limit.
  constexpr std::array from_outside = {SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
  Reply reply =
      failure(REDUX_ERROR_INTERNAL, fmt::format("the worker died: {}", strsignal(signal)));
  reply.may_blame_candidate = std::ranges::count(from_outside, signal) == 0;
  return reply;
}

}  // namespace

class Supervisor::Process {
 public:
  explicit Process(int ordinal) : child_({worker_command, std::to_string(ordinal)}) {}

  void send(const Problem& problem, const Round& round, const CubinOf& cubin_of) {
    Request request{problem, round, {}};
    for (const Config& config : round.candidates) {
      const db::Cubin& cubin = cubin_of(config);
      if (loaded_.insert(cubin.kernel).second) request.cubins[cubin.kernel] = cubin.image;
    }
    tuner::send(child_.channel(), request);
  }

  // Empty if none came in time. The worker's death comes as a reply of kind `failed`.
  std::optional<Reply> next_reply(Seconds timeout, const std::function<void()>& while_waiting) {
    // Counted in waits, not by the clock, so that time spent suspended is not held against it.
    constexpr Seconds slice{0.05};
    for (Seconds waited{0}; waited < timeout; waited += slice) {
      while_waiting();
      if (!child_.channel().wait(slice)) continue;
      if (auto reply = receive_reply(child_.channel())) return reply;
      return last_words(child_.end());
    }
    return std::nullopt;
  }

 private:
  Child child_;
  std::set<std::string> loaded_;
};

Supervisor::Supervisor(int ordinal, Seconds timeout, std::function<void()> while_waiting)
    : ordinal_(ordinal), timeout_(timeout), while_waiting_(std::move(while_waiting)) {}

Supervisor::~Supervisor() = default;

void Supervisor::warm_up() {
  if (!worker_) worker_ = std::make_unique<Process>(ordinal_);
}

Trials Supervisor::measure(const Problem& problem, const Round& round, const CubinOf& cubin_of) {
  Trials trials;
  for (auto& [place, trial] : run(problem, round, cubin_of)) {
    trials[round.candidates.at(place)] = std::move(trial);
  }
  return trials;
}

std::map<std::size_t, Trial> Supervisor::run(const Problem& problem, const Round& round,
                                             const CubinOf& cubin_of) {
  warm_up();
  worker_->send(problem, round, cubin_of);

  std::optional<std::size_t> running;
  std::optional<Reply> reply;
  while ((reply = worker_->next_reply(running ? timeout_ : setup_timeout, while_waiting_)) &&
         reply->kind == Reply::Kind::running) {
    running = reply->candidate;
  }
  if (reply && reply->kind == Reply::Kind::no_room) throw NoRoom(reply->reason);
  if (reply && reply->kind == Reply::Kind::done) {
    std::map<std::size_t, Trial> trials;
    for (Trial& trial : reply->trials) trials.emplace(trials.size(), std::move(trial));
    return trials;
  }

  worker_.reset();
  if (!running && !reply)
    fail(REDUX_ERROR_CUDA, "GPU {} stopped answering; check nvidia-smi", ordinal_);
  if (!running && reply->status == REDUX_ERROR_INVALID_ARGUMENT) refuse("{}", reply->reason);
  if (!running || (reply && !reply->may_blame_candidate)) {
    fail(reply->status, "GPU {}: {}", ordinal_, reply->reason);
  }
  // A GPU that is lost looks like a kernel that crashed or hung, but fails with no candidate too.
  run(problem, {Phase::screen, 1}, {});
  const Trial trial =
      reply ? Trial{.outcome = outcome::crashed, .detail = reply->reason}
            : Trial{.outcome = outcome::hung,
                    .detail = fmt::format("still ran after {:g} s", timeout_.count())};
  return {{*running, trial}};
}

}  // namespace redux::tuner
