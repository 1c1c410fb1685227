#include "tuner/measure/protocol.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "runtime/src/problem/map.hpp"

// Both ends are the same program, so plain structs travel as their bytes.
namespace redux::tuner {
namespace {

using nlohmann::json;

template <class T>
json pack(const T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(&value);
  return json::binary({bytes, bytes + sizeof value});
}

template <class T>
void unpack(const json& packed, T& value) {
  std::memcpy(static_cast<void*>(&value), packed.get_binary().data(), sizeof value);
}

}  // namespace

void send(const Channel& channel, const Request& request) {
  json candidates = json::array();
  for (const Config& config : request.round.candidates) candidates.push_back(pack(config));
  json rungs = json::array();
  for (const Rung& rung : request.round.rungs) rungs.push_back(pack(rung));
  json cubins = json::object();
  for (const auto& [name, image] : request.cubins) cubins[name] = json::binary(image);
  json sources = json::array();
  for (const Op op : custom_ops_in(request.problem.op)) {
    if (const auto source = source_of(op))
      sources.push_back(json::array({source->file, source->text}));
  }
  const Map* map = info(request.problem.op).map;
  channel.send(json::array({pack(request.problem), request.round.phase, request.round.samples,
                            std::move(candidates), std::move(cubins), std::move(sources),
                            map ? to_text(*map) : "", std::move(rungs)}));
}

std::optional<Request> receive_request(const Channel& channel) {
  const std::optional<json> message = channel.receive();
  if (!message) return std::nullopt;
  Request request;
  unpack(message->at(0), request.problem);
  message->at(1).get_to(request.round.phase);
  message->at(2).get_to(request.round.samples);
  for (const json& config : message->at(3)) unpack(config, request.round.candidates.emplace_back());
  for (const auto& cubin : message->at(4).items()) {
    request.cubins[cubin.key()] = cubin.value().get_binary();
  }
  for (const json& rung : message->at(7)) unpack(rung, request.round.rungs.emplace_back());
  // The user's operators and maps have other ids in this process.
  for (const json& source : message->at(5))
    request.problem.op = define_operator({source.at(0), source.at(1)});
  if (const std::string map = message->at(6); !map.empty())
    request.problem.op = define_map(parse_map(map));
  return request;
}

void send(const Channel& channel, const Reply& reply) {
  json trials = json::array();
  for (const Trial& trial : reply.trials) {
    trials.push_back(
        json::array({trial.outcome, trial.detail, pack(trial.screen), pack(trial.final),
                     pack(trial.resources), pack(trial.chained_us)}));
  }
  channel.send(json::array({reply.kind, pack(reply.candidate), std::move(trials), reply.reason,
                            reply.status, reply.may_blame_candidate}));
}

std::optional<Reply> receive_reply(const Channel& channel) {
  const std::optional<json> message = channel.receive();
  if (!message) return std::nullopt;
  Reply reply;
  message->at(0).get_to(reply.kind);
  unpack(message->at(1), reply.candidate);
  for (const json& fields : message->at(2)) {
    Trial& trial = reply.trials.emplace_back();
    fields.at(0).get_to(trial.outcome);
    fields.at(1).get_to(trial.detail);
    unpack(fields.at(2), trial.screen);
    unpack(fields.at(3), trial.final);
    unpack(fields.at(4), trial.resources);
    unpack(fields.at(5), trial.chained_us);
  }
  message->at(3).get_to(reply.reason);
  message->at(4).get_to(reply.status);
  message->at(5).get_to(reply.may_blame_candidate);
  return reply;
}

}  // namespace redux::tuner
