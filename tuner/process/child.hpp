// This program again, as a child process, and the socket over which the two talk.
#pragma once

#include <sys/types.h>

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "tuner/trial.hpp"

namespace redux::tuner {

class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  // A message to a peer that is gone is dropped; the next receive tells.
  void send(const nlohmann::json& message) const;
  // Empty once the peer is gone.
  std::optional<nlohmann::json> receive() const;
  // Whether a receive would now go ahead.
  bool wait(Seconds longest) const;

 private:
  int socket_;
};

// It dies with this, and with the thread that made this.
class Child {
 public:
  // Throws std::system_error.
  explicit Child(std::vector<std::string> arguments);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { end(); }

  const Channel& channel() const { return channel_; }
  // Gives its wait status.
  int end() noexcept;

 private:
  pid_t pid_ = 0;
  Channel channel_;
};

// A child calls this first.
Channel channel_to_parent();

}  // namespace redux::tuner
