// A survey on one GPU.
#pragma once

#include "tuner/search/compile_pool.hpp"
#include "tuner/search/job.hpp"

namespace redux::tuner {

// Fits and stores a predictor for each family, within the job's budget, and tells the observer of
// each once. Everything measured is committed as it goes.
void survey(const Job& job, const std::vector<Problem>& families, const Gpu& gpu,
            CompilePool& compiler, const Observer& observer);

}  // namespace redux::tuner
