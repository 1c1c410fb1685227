// Preloaded into redux-tune, this brings a fault at a chosen event, however slow the machine is.
//
// FAULT holds any number of faults, each as `ACTION EVENT N`. At the Nth such event:
//   kill, suspend   the tuner gets SIGKILL; SIGSTOP
//   interrupt       the tuner and its workers get Ctrl-C
//   cancel          they all get SIGKILL, as from a job scheduler
//   fill            the disk is full, and stays so
// FAULT_EVENTS names a file in which to list the events.
//
// The tuner must lead its process group. A child's events begin with `worker_` or `compiler_`.
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <string>

// The function that ours stands in front of.
#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

// Without this, no folder would be read-only to root.
[[gnu::constructor]] void obey_permissions() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  syscall(SYS_capget, &header, sets.data());
  sets[0].effective &= ~CAP_TO_MASK(CAP_DAC_OVERRIDE);
  syscall(SYS_capset, &header, sets.data());
}

// How often it has come, this time included.
int record(const std::string& event) {
  static std::mutex mutex;
  static std::map<std::string, int> counts;
  const std::lock_guard lock(mutex);
  if (const char* file = std::getenv("FAULT_EVENTS"))
    std::ofstream(file, std::ios::app) << event + '\n';
  return ++counts[event];
}

// A child's first argument, without its underscore.
std::string role() {
  std::ifstream arguments("/proc/self/cmdline");
  std::string word;
  std::getline(std::getline(arguments, word, '\0'), word, '\0');
  return word.erase(0, 1);
}

// Returns false, with errno set, if the disk is full.
bool reach(std::string event) {
  const pid_t tuner = getpgrp();
  if (getpid() != tuner) event.insert(0, role() + "_");
  const int count = record(event);

  const char* script = std::getenv("FAULT");
  std::istringstream faults(script ? script : "");
  std::string action;
  std::string due_event;
  for (int due_count = 0; faults >> action >> due_event >> due_count;) {
    if (event != due_event || count < due_count) continue;
    if (action == "fill") {
      errno = ENOSPC;
      return false;
    }
    if (count > due_count) continue;
    if (action == "kill") kill(tuner, SIGKILL);
    if (action == "suspend") kill(tuner, SIGSTOP);
    if (action == "interrupt") killpg(tuner, SIGINT);
    if (action == "cancel") killpg(tuner, SIGKILL);
  }
  return true;
}

// For an event that follows its call.
template <class Result>
Result then_reach(const char* event, Result result) {
  const int cause = errno;
  reach(event);
  errno = cause;
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
#pragma GCC visibility push(default)
extern "C" {

ssize_t pwrite64(int file, const void* data, size_t size, off64_t offset) {
  return reach("write") ? REAL(pwrite64)(file, data, size, offset) : -1;
}

int fdatasync(int file) { return reach("sync") ? REAL(fdatasync)(file) : -1; }

// SQLite commits by deleting its journal.
int unlink(const char* file) noexcept {
  reach("commit");
  return then_reach("committed", REAL(unlink)(file));
}

int fcntl64(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  const int result = REAL(fcntl64)(file, command, va_arg(rest, void*));
  va_end(rest);
  return command == F_SETLK && result != 0 ? then_reach("locked_out", result) : result;
}

int rename(const char* from, const char* to) noexcept {
  reach("replace");
  return REAL(rename)(from, to);
}

// In its first compile, NVRTC has a handler of its own for Ctrl-C.
sighandler_t signal(int number, sighandler_t handler) noexcept {
  const sighandler_t old = REAL(signal)(number, handler);
  return number == SIGINT ? then_reach("first_compile", old) : old;
}

int posix_spawn(pid_t* pid, const char* file, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const* arguments,
                char* const* variables) {
  return then_reach("spawn",
                    REAL(posix_spawn)(pid, file, actions, attributes, arguments, variables));
}

ssize_t send(int socket, const void* data, size_t size, int flags) {
  return then_reach("send", REAL(send)(socket, data, size, flags));
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
