#include "tuner/measure/plain_subject.hpp"

#include "tuner/verify/cuts.hpp"

namespace redux::tuner {

std::vector<Recipe> PlainSubject::recipes(Phase phase) const {
  return tuner::recipes(problem_, phase);
}

Check PlainSubject::lay_out(const Recipe& recipe) {
  const Dataset dataset(problem_, recipe);
  session_.lay_out(dataset);
  last_windows_.clear();
  for (const auto& [first, count] : dataset.outputs_to_check()) {
    Window& window = last_windows_.emplace_back(Window{first, {}});
    for (std::uint64_t output = first; output < first + count; ++output) {
      window.answers.push_back(oracle_(dataset, dataset.run_of(output)));
    }
  }
  return check_of(dataset, last_windows_);
}

Check PlainSubject::check_of(const Dataset& dataset, std::vector<Window> windows) {
  const Problem problem = problem_.at(dataset.recipe().shape);
  const Results results(session_.results(Results::bytes_for(problem)), problem, std::move(windows));
  Check check{
      {.problem = problem, .operands = session_.operands(dataset), .outputs = results.outputs()}};
  check.results = session_.place(check.reduction, info(problem.op).operands);
  check.results.insert(check.results.begin(), results);
  return check;
}

std::uint64_t PlainSubject::operand_bytes() const {
  return in_whole_lines(problem_.size() * info(problem_.dtype).bytes);
}

std::uint64_t PlainSubject::call_bytes() const {
  return operand_bytes() * info(problem_.op).operands;
}

std::vector<Reduction> PlainSubject::lay_out_timed(std::uint64_t calls) {
  const Dataset dataset(problem_, {problem_.shape});
  session_.use_pattern(dataset.pattern(), problem_.dtype);
  session_.produce(calls * call_bytes());
  std::vector<Reduction> timed(calls, check_of(dataset, last_windows_).reduction);
  const char* next = session_.input();
  for (Reduction& call : timed) {
    for (int k = 0; k < info(problem_.op).operands; ++k, next += operand_bytes())
      call.operands[k] = next;
    cut_into_list(call);
  }
  return timed;
}

}  // namespace redux::tuner
