#include "tuner/process/child.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>
#include <system_error>
#include <utility>

namespace redux::tuner {
namespace {

// Calls `transfer` until all the bytes have gone through; false if the peer is gone.
template <class Transfer>
bool transfer_all(void* data, std::size_t size, Transfer transfer) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = transfer(static_cast<char*>(data) + done, size - done);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += count;
  }
  return true;
}

// With exec, since a forked child of a process that has touched CUDA cannot use it. The socket is
// its standard input.
int spawn(std::vector<std::string> words, pid_t& pid) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  words.insert(words.begin(), "redux-tune");
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  const int cause =
      posix_spawn(&pid, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (cause == 0) return ends[0];
  close(ends[0]);
  throw std::system_error(cause, std::generic_category(), "cannot start a process");
}

}  // namespace

Channel::~Channel() { close(socket_); }

void Channel::send(const nlohmann::json& message) const {
  std::vector<std::uint8_t> frame(sizeof(std::size_t));
  nlohmann::json::to_cbor(message, frame);
  const std::size_t size = frame.size() - sizeof size;
  std::memcpy(frame.data(), &size, sizeof size);
  transfer_all(frame.data(), frame.size(), [this](void* data, std::size_t count) {
    return ::send(socket_, data, count, MSG_NOSIGNAL);
  });
}

std::optional<nlohmann::json> Channel::receive() const {
  const auto receive = [this](void* data, std::size_t count) {
    return recv(socket_, data, count, 0);
  };
  std::size_t size = 0;
  if (!transfer_all(&size, sizeof size, receive)) return std::nullopt;
  std::vector<std::uint8_t> frame(size);
  if (!transfer_all(frame.data(), size, receive)) return std::nullopt;
  return nlohmann::json::from_cbor(frame);
}

bool Channel::wait(Seconds longest) const {
  pollfd watched{socket_, POLLIN, 0};
  return poll(&watched, 1, static_cast<int>(1e3 * longest.count())) > 0;
}

Child::Child(std::vector<std::string> arguments) : channel_(spawn(std::move(arguments), pid_)) {}

int Child::end() noexcept {
  int status = 0;
  if (pid_ != 0 && kill(pid_, SIGKILL) == 0) waitpid(std::exchange(pid_, 0), &status, 0);
  return status;
}

Channel channel_to_parent() {
  // If the parent died before this, the socket is closed and the first receive says so.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  return Channel(STDIN_FILENO);
}

}  // namespace redux::tuner
