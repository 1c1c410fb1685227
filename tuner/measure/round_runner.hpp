// One round on the GPU: verifies the candidates, then times those that were right.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "tuner/measure/gpu_session.hpp"
#include "tuner/measure/subject.hpp"

namespace redux::tuner {

// Told which candidate is about to use the GPU, or that none is, so that a crash has a name.
using Announce = std::function<void(std::optional<std::size_t>)>;

// A trial for each candidate, in order. Throws REDUX_ERROR_OUT_OF_MEMORY if the input does not fit.
std::vector<Trial> run_round(GpuSession& session, const Problem& problem, Phase phase, int samples,
                             const std::vector<Candidate>& candidates, Subject& subject,
                             const Announce& announce);

}  // namespace redux::tuner
