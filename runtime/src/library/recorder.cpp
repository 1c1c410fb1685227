#include "runtime/src/library/recorder.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <sstream>
#include <system_error>

#include "runtime/src/problem/map.hpp"
#include "runtime/src/system/environment.hpp"
#include "runtime/src/system/files.hpp"

namespace redux::core {
namespace {

const char* const record_header = "op,dtype,size,accumulator,mode,input_state,shape";

// A program whose sizes never repeat must not fill the memory or the disk.
constexpr std::size_t most_recorded = 100'000;

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string expand(std::string_view pattern) {
  std::string name;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const std::string_view code = pattern.substr(i, 2);
    if (code == "%h" || code == "%p" || code == "%%") {
      name += code == "%h" ? host_name() : code == "%p" ? std::to_string(getpid()) : "%";
      ++i;
    } else {
      name += pattern[i];
    }
  }
  return name;
}

}  // namespace

std::unique_ptr<Recorder> Recorder::from_environment() {
  const auto pattern = environment("REDUX_RECORD");
  return pattern ? std::make_unique<Recorder>(*pattern) : nullptr;
}

Recorder::Recorder(std::string pattern) : pattern_(std::move(pattern)) {
  try {
    append(record_header);
  } catch (const std::runtime_error& error) {
    refuse("REDUX_RECORD: {}", error.what());
  }
}

void Recorder::add(const Problem& problem) {
  const std::lock_guard lock(mutex_);
  if (problem.shape.is_empty() || seen_.size() == most_recorded || !seen_.insert(problem).second)
    return;
  if (seen_.size() == most_recorded) log("REDUX_RECORD: the record is full");
  db::Problem names = to_record(problem);
  // The tuner has no other way to learn a map. Its text has no quote, and starts with a word.
  if (const Map* map = info(problem.op).map) names.op = '"' + to_text(*map) + '"';
  try {
    append(fmt::format("{},{},{},{},{},{},{}", names.op, names.dtype, names.size, names.accumulator,
                       names.mode, names.input, names.shape));
  } catch (const std::runtime_error& error) {
    log(fmt::format("REDUX_RECORD: {}", error.what()));
  }
}

// Unless the file has the line already. The name is worked out each time, as we may have forked.
void Recorder::append(const std::string& line) {
  const std::string name = expand(pattern_);
  const auto require = [&](bool holds) {
    if (!holds) throw std::system_error(errno, std::generic_category(), "cannot write " + name);
  };
  const File file = open_file(name, "a+e");
  require(file != nullptr);
  flock(fileno(file.get()), LOCK_EX);  // where there are no locks, a line may stand twice
  require(std::fseek(file.get(), 0, SEEK_END) == 0);
  const std::size_t length = std::ftell(file.get());
  if (name != file_ || length < length_) {
    file_ = name;
    length_ = 0;
    lines_.clear();
  }

  std::fseek(file.get(), long(length_), SEEK_SET);
  const std::string added = length > length_ ? read_rest(file).value_or("") : "";
  if (length_ == 0 && length > 0 && !added.starts_with(record_header)) {
    refuse("{} holds something other than a record; name another file", name);
  }
  std::istringstream lines(added);
  for (std::string known; std::getline(lines, known);) lines_.insert(known);
  length_ = length;

  std::string text = added.empty() || added.back() == '\n' ? "" : "\n";
  if (length == 0 && line != record_header) text.append(record_header).append("\n");
  if (!lines_.contains(line)) text.append(line).append("\n");
  require(std::fseek(file.get(), 0, SEEK_END) == 0 && std::fputs(text.c_str(), file.get()) >= 0 &&
          std::fflush(file.get()) == 0);
}

}  // namespace redux::core
