// The worker process: the only one that holds a CUDA context, so a crash or a hang costs only it.
#pragma once

namespace redux::tuner {

// The hidden command that starts one: `redux-tune worker ORDINAL`, with a socket as standard input.
inline constexpr const char* worker_command = "worker";

// Serves requests until the parent hangs up. Returns the exit status.
int run_worker(int ordinal);

}  // namespace redux::tuner
