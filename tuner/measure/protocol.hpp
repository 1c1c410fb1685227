// What the parent and the worker say to each other, and the socket that carries it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tuner/trial.hpp"

namespace redux::tuner {

struct Request {
  Problem problem;
  Round round;
  std::map<std::string, std::vector<std::uint8_t>> cubins;  // that this worker has not yet had
};

// A request gets any number of `running` replies, then one of another kind.
struct Reply {
  enum class Kind { running, done, no_room, failed };

  Kind kind = Kind::running;
  std::optional<std::size_t> candidate;  // running: who has the GPU now
  std::vector<Trial> trials;             // done
  std::string reason;                    // no_room, failed
  redux_status status = REDUX_OK;        // failed
};

class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  // A message to a peer that is gone is dropped; the next receive tells.
  void send(const Request& request) const;
  void send(const Reply& reply) const;

  // Empty once the peer is gone.
  std::optional<Request> receive_request() const;
  std::optional<Reply> receive_reply() const;

  // Whether a receive would now go ahead.
  bool wait(Seconds longest) const;

 private:
  int socket_;
};

}  // namespace redux::tuner
