// What the sweeps or the studies on one GPU share.
#pragma once

#include "tuner/measure/supervisor.hpp"
#include "tuner/search/compile_pool.hpp"
#include "tuner/search/job.hpp"
#include "tuner/search/trial_store.hpp"

namespace redux::tuner {

struct RunContext {
  const Job& job;
  const Gpu& gpu;
  const Observer& observer;
  TrialStore& store;
  CompilePool& compiler;
  Supervisor& supervisor;
};

}  // namespace redux::tuner
