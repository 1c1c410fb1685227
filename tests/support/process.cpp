#include "tests/support/process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "runtime/src/system/files.hpp"

namespace redux::test {

std::string tuner_path() {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename("redux-tune");
}

Process::Process(const std::string& command) {
  const std::string line = "exec >" + folder_ / "out" + " 2>" + folder_ / "err" + " env " + command;
  id_ = fork();
  if (id_ != 0) return;
  setpgid(0, 0);
  execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
  _exit(127);
}

Finished Process::wait() {
  int status = 0;
  waitpid(id_, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          core::read_file(folder_ / "out").value_or(""),
          core::read_file(folder_ / "err").value_or("")};
}

}  // namespace redux::test
