// redux-tune: runs a command, and turns whatever it throws into one line and an exit status.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <sstream>
#include <system_error>

#include "tuner/cli/app.hpp"
#include "tuner/measure/protocol.hpp"
#include "tuner/process/compiler_process.hpp"
#include "tuner/process/interrupt.hpp"
#include "tuner/report/text_table.hpp"
#include "tuner/worker.hpp"

namespace {

using namespace redux::tuner;

ExitStatus complain(const std::exception& error, ExitStatus status) {
  std::string lines;  // a compiler's messages take several
  std::istringstream message(error.what());
  for (std::string line; std::getline(message, line);)
    lines += (lines.empty() ? "" : "\n") + printable(line);
  std::fflush(stdout);
  std::fprintf(stderr, "redux-tune: %s\n", lines.c_str());
  return status;
}

ExitStatus exit_status(redux_status status) {
  switch (status) {
    case REDUX_ERROR_INVALID_ARGUMENT: return bad_usage;
    case REDUX_ERROR_NO_DEVICE: return no_usable_gpu;
    default: return failed;
  }
}

// Throwing would end in an abort, since a JSON value needs memory to be destroyed. To stop here
// is as safe as a kill.
[[noreturn]] void end_for_lack_of_memory() {
  std::fputs(
      "redux-tune: out of host memory; allow it more (see `ulimit -v` and the job's limit), "
      "or give it fewer problems or smaller files\n",
      stderr);
  std::_Exit(failed);
}

// The tuner takes a kill for a lack of memory, and blames no candidate for it.
void end_child_for_lack_of_memory() { std::raise(SIGKILL); }

}  // namespace

int main(int argc, char** argv) {
  try {
    std::set_new_handler(end_child_for_lack_of_memory);
    if (argc == 3 && std::strcmp(argv[1], worker_command) == 0)
      return run_worker(std::stoi(argv[2]));
    if (argc == 2 && std::strcmp(argv[1], compiler_command) == 0) return run_compiler();
    std::set_new_handler(end_for_lack_of_memory);
    const ExitStatus status = run_app(argc, argv);
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return status;
  } catch (const Interrupted& error) {
    return complain(error, interrupted);
  } catch (const Error& error) {
    return complain(error, exit_status(error.status()));
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::resource_unavailable_try_again) return complain(error, failed);
    return complain(std::runtime_error("no room for another thread or process; allow it more host "
                                       "memory or processes (see `ulimit -v -u`)"),
                    failed);
  } catch (const std::exception& error) {
    return complain(error, failed);
  }
}
