// The worker process: the only one that holds a CUDA context, so a crash or a hang costs only it.
#pragma once

namespace redux::tuner {

// Serves requests until the parent hangs up. Returns the exit status.
int run_worker(int ordinal);

}  // namespace redux::tuner
