#include "tuner/measure/supervisor.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <set>
#include <system_error>
#include <utility>

#include "tuner/measure/protocol.hpp"
#include "tuner/measure/worker.hpp"

namespace redux::tuner {
namespace {

// Starting CUDA, allocating and filling, where no candidate is to blame.
constexpr Seconds setup_timeout{300};

// With exec, since a forked child of a process that has touched CUDA cannot use it.
int spawn_worker(int ordinal, pid_t& pid) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a socket for the worker");
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  std::array<std::string, 3> words = {"redux-tune", worker_command, std::to_string(ordinal)};
  std::array<char*, 4> arguments = {words[0].data(), words[1].data(), words[2].data(), nullptr};
  const int cause =
      posix_spawn(&pid, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (cause == 0) return ends[0];
  close(ends[0]);
  throw std::system_error(cause, std::generic_category(), "cannot start the worker");
}

Reply last_words(int wait_status) {
  const auto failure = [](redux_status status, const std::string& reason) {
    return Reply{.kind = Reply::Kind::failed, .reason = reason, .status = status};
  };
  if (!WIFSIGNALED(wait_status)) {
    return failure(REDUX_INTERNAL_ERROR,
                   fmt::format("the worker ended with status {}", WEXITSTATUS(wait_status)));
  }
  // No candidate can bring this about.
  if (WTERMSIG(wait_status) == SIGKILL) {
    return failure(
        REDUX_OUT_OF_MEMORY,
        "the worker was killed, perhaps for lack of host memory; the same command goes on "
        "from here");
  }
  return failure(REDUX_INTERNAL_ERROR,
                 fmt::format("the worker died: {}", strsignal(WTERMSIG(wait_status))));
}

}  // namespace

class Supervisor::Process {
 public:
  explicit Process(int ordinal) : channel_(spawn_worker(ordinal, pid_)) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { end(); }

  void send(const Problem& problem, const Round& round, const CubinOf& cubin_of) {
    Request request{problem, round, {}};
    for (const Config& config : round.candidates) {
      const db::Cubin& cubin = cubin_of(config);
      if (loaded_.insert(cubin.kernel).second) request.cubins[cubin.kernel] = cubin.image;
    }
    channel_.send(request);
  }

  // Empty if none came in time. The worker's death comes as a reply of kind `failed`.
  std::optional<Reply> next_reply(Seconds timeout, const std::function<void()>& while_waiting) {
    // Counted in waits, not by the clock, so that time spent suspended is not held against it.
    constexpr Seconds slice{0.05};
    for (Seconds waited{0}; waited < timeout; waited += slice) {
      while_waiting();
      if (!channel_.wait(slice)) continue;
      if (auto reply = channel_.receive_reply()) return reply;
      return last_words(end());
    }
    return std::nullopt;
  }

 private:
  // Returns its wait status.
  int end() noexcept {
    int status = 0;
    if (pid_ != 0 && kill(pid_, SIGKILL) == 0) waitpid(std::exchange(pid_, 0), &status, 0);
    return status;
  }

  pid_t pid_ = 0;
  Channel channel_;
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
    fail(REDUX_CUDA_ERROR, "GPU {} stopped answering; check nvidia-smi", ordinal_);
  if (!running && reply->status == REDUX_INVALID_ARGUMENT) refuse("{}", reply->reason);
  if (!running || (reply && reply->status == REDUX_OUT_OF_MEMORY)) {
    fail(reply->status, "GPU {}: {}", ordinal_, reply->reason);
  }
  const Trial trial =
      reply ? Trial{.outcome = outcome::crashed, .detail = reply->reason}
            : Trial{.outcome = outcome::hung,
                    .detail = fmt::format("still ran after {:g} s", timeout_.count())};
  return {{*running, trial}};
}

}  // namespace redux::tuner
