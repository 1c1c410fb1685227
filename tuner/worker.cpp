#include "tuner/worker.hpp"

#include <algorithm>

#include "runtime/src/cuda/blame.hpp"
#include "runtime/src/jit/source.hpp"
#include "tuner/ladder/kernels.hpp"
#include "tuner/measure/map_subject.hpp"
#include "tuner/measure/plain_subject.hpp"
#include "tuner/measure/protocol.hpp"
#include "tuner/measure/round_runner.hpp"
#include "tuner/measure/sequential_fold.hpp"

namespace redux::tuner {
namespace {

class Worker {
 public:
  Worker(const Channel& channel, const Gpu& gpu) : channel_(channel), session_(gpu) {}

  Reply serve(const Request& request) {
    const Announce announce = [this](std::optional<std::size_t> candidate) {
      send(channel_, Reply{.candidate = candidate});
    };
    std::vector<Candidate> candidates;
    for (const Config& config : request.round.candidates) {
      const std::string name = kernel_name(request.problem, config);
      if (!kernels_.contains(name)) {
        announce(candidates.size());
        kernels_[name] = load_kernel(request.problem, config, request.cubins.at(name));
      }
      candidates.push_back(session_.candidate(config, kernels_[name]));
    }
    announce(std::nullopt);
    try {
      std::ranges::move(rungs_of(request), std::back_inserter(candidates));
      const std::unique_ptr<Subject> subject = subject_for(request.problem);
      return {.kind = Reply::Kind::done,
              .trials = run_round(session_, request.problem, request.round.phase,
                                  request.round.samples, candidates, *subject, announce)};
    } catch (const Error& error) {
      if (error.status() != REDUX_ERROR_OUT_OF_MEMORY) throw;
      return {.kind = Reply::Kind::no_room, .reason = error.what()};
    }
  }

 private:
  std::vector<Candidate> rungs_of(const Request& request) {
    if (!ladder_ && request.round.rungs.empty()) return {};
    if (!ladder_) ladder_.emplace(session_.gpu());
    return ladder_->candidates(session_, request.problem, request.round);
  }

  std::unique_ptr<Subject> subject_for(const Problem& problem) {
    if (!info(problem.op).map)
      return std::make_unique<PlainSubject>(session_, problem, oracle_for(problem));
    MapReference& reference =
        maps_.try_emplace({problem.op, problem.mode}, session_, problem).first->second;
    return std::make_unique<MapSubject>(session_, problem, reference);
  }

  Oracle oracle_for(const Problem& problem) {
    if (!info(problem.op).is_custom()) return &Dataset::expected;
    SequentialFold& fold =
        folds_.try_emplace({problem.op, problem.dtype, problem.mode}, session_, problem)
            .first->second;
    return [&fold](const Dataset& dataset, const Run& run) { return fold.expected(dataset, run); };
  }

  const Channel& channel_;
  GpuSession session_;
  std::map<std::string, Kernel> kernels_;
  std::optional<ladder::Kernels> ladder_;
  std::map<std::tuple<Op, Dtype, Mode>, SequentialFold> folds_;
  std::map<std::pair<Op, Mode>, MapReference> maps_;
};

}  // namespace

int run_worker(int ordinal) {
  const Channel channel = channel_to_parent();
  try {
    Worker worker(channel, rated_gpus().at(ordinal));
    while (const auto request = receive_request(channel)) send(channel, worker.serve(*request));
    return 0;
  } catch (const Error& error) {
    send(channel, Reply{.kind = Reply::Kind::failed,
                        .reason = error.what(),
                        .status = error.status(),
                        .may_blame_candidate = may_blame_kernel(error.cuda_error())});
    return 1;
  }
}

}  // namespace redux::tuner
