#include "tuner/verify/results.hpp"

#include <cstring>

namespace redux::tuner {
namespace {

constexpr std::size_t word_bytes = sizeof(Answer::value_type);

// What stands after the last output.
constexpr Answer fence = {0x5a, 0x5a, 0x5a, 0x5a, 0x5a};

}  // namespace

std::uint64_t Results::bytes_for(const Problem& problem) {
  const bool is_record = info(problem.op).outputs == Outputs::stats;
  return (problem.shape.outputs() + 32) * (is_record ? sizeof(Answer) : 2 * word_bytes);
}

Results::Results(char* memory, const Problem& problem, std::vector<Window> windows)
    : memory_(memory), outputs_(problem.shape.outputs()), windows_(std::move(windows)) {}

std::vector<Results::Array> Results::arrays() const {
  if (sample().value_dtype == REDUX_DTYPE_STATS) return {{memory_, sizeof(Answer), 0}};
  std::vector<Array> all = {{memory_, std::size_t(info(sample().value_dtype).bytes), 0}};
  if (sample().words.size() == 2) {
    all.push_back({memory_ + (outputs_ / 32 + 1) * 32 * word_bytes,
                   std::size_t(info(sample().second_dtype()).bytes), 1});
  }
  return all;
}

Reduction::Outputs Results::outputs() const {
  const std::vector<Array> all = arrays();
  return {{{all[0].start, sample().value_dtype},
           {all.size() > 1 ? all[1].start : nullptr, sample().second_dtype()}}};
}

std::vector<Answer> Results::poison_for(const Window& window) const {
  std::vector<Answer> answers;
  answers.reserve(window.answers.size() + 1);
  for (const Expected& expected : window.answers) answers.push_back(expected.poison());
  if (&window == &windows_.back()) answers.push_back(fence);
  return answers;
}

// Copies to and from pageable memory have ended with it when they return.
void Results::poison(CUstream stream) const {
  for (const Window& window : windows_) {
    const std::vector<Answer> answers = poison_for(window);
    for (const auto& [start, width, word] : arrays()) {
      std::vector<char> packed(answers.size() * width);
      for (std::size_t i = 0; i < answers.size(); ++i)
        std::memcpy(&packed[i * width], &answers[i][word], width);
      REDUX_CU(MemcpyHtoDAsync, to_address(start + window.first * width), packed.data(),
               packed.size(), stream);
    }
  }
}

std::optional<std::string> Results::fault(CUstream stream) const {
  for (const Window& window : windows_) {
    std::vector<Answer> answers = poison_for(window);
    for (const auto& [start, width, word] : arrays()) {
      std::vector<char> packed(answers.size() * width);
      REDUX_CU(MemcpyDtoHAsync, packed.data(), to_address(start + window.first * width),
               packed.size(), stream);
      for (std::size_t i = 0; i < answers.size(); ++i)
        std::memcpy(&answers[i][word], &packed[i * width], width);
    }
    for (std::size_t i = 0; i < window.answers.size(); ++i) {
      if (const auto fault = window.answers[i].fault_in(answers[i])) {
        return outputs_ == 1 ? *fault : fmt::format("{} at result {}", *fault, window.first + i);
      }
    }
    if (&window == &windows_.back() && answers.back() != fence) return "wrote past its last result";
  }
  return std::nullopt;
}

}  // namespace redux::tuner
