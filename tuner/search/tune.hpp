// A whole tuning run.
#pragma once

#include "tuner/search/job.hpp"

namespace redux::tuner {

// Tells the observer of each problem once. Everything measured is committed as it goes.
void tune(const Job& job, const Gpu& gpu, const Observer& observer);

}  // namespace redux::tuner
