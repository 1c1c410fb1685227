// What the parent and the worker say to each other.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tuner/process/child.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

// The hidden command that starts a worker: `redux-tune _worker ORDINAL`.
inline constexpr const char* worker_command = "_worker";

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
  bool may_blame_candidate = false;      // failed: whether a kernel can have that effect
};

void send(const Channel& channel, const Request& request);
void send(const Channel& channel, const Reply& reply);

// Empty once the peer is gone.
std::optional<Request> receive_request(const Channel& channel);
std::optional<Reply> receive_reply(const Channel& channel);

}  // namespace redux::tuner
