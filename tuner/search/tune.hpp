// A tuning run on one GPU.
#pragma once

#include "tuner/search/compile_pool.hpp"
#include "tuner/search/job.hpp"

namespace redux::tuner {

// Throws unless NVRTC is here, works, and makes code that the GPU and its driver can run.
void check_toolchain(const Gpu& gpu);

// What a measurement made now is made with.
db::Toolchain present_toolchain(const Gpu& gpu);

// Tells the observer of each problem once. A problem's mode picks the winner to report; those of
// all modes are stored. Everything measured is committed as it goes. A fault of the machine
// ends the run, and is held against no config.
void tune(const Job& job, const std::vector<Problem>& problems, const Gpu& gpu,
          CompilePool& compiler, const Observer& observer);

}  // namespace redux::tuner
