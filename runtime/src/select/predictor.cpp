#include "runtime/src/select/predictor.hpp"

#include <fmt/ranges.h>

#include <charconv>
#include <set>

namespace redux::core {
namespace {

constexpr std::string_view at_most = " <= ";

// Calls note(question, answer) on the way.
const Config& walk(const std::vector<Step>& steps, const Problem& problem, auto note) {
  const Traits values = traits_of(problem);
  const Step* step = steps.data();
  while (step->question) {
    const bool holds = step->question->holds(values);
    note(*step->question, holds);
    step = holds ? step + 1 : &steps[step->if_not];
  }
  return step->config;
}

Question parse_question(std::string_view text) {
  const std::size_t sign = text.find(at_most);
  if (const auto trait = id_named(traits, text.substr(0, sign)); trait && sign != text.npos) {
    Question question{*trait, 0};
    const char* const end = text.data() + text.size();
    const auto [stop, fault] = std::from_chars(&text[sign] + at_most.size(), end, question.most);
    if (stop == end && fault == std::errc{}) return question;
  }
  refuse("write a config, or a question such as \"bytes <= 4096\" about one of {}",
         list_names(traits));
}

Step parse_step(std::string_view text, const Problem& family) {
  if (!text.starts_with('{')) return {parse_question(text)};
  const Config config = parse_config(text);
  if (const auto objected = objection(config, family)) refuse("{}", *objected);
  return {.config = config};
}

}  // namespace

Traits traits_of(const Problem& problem) {
  const Shape& shape = problem.shape;
  const std::uint64_t row = shape.is_across() ? shape.inner : shape.length;
  const bool has_rows = shape.layout != Layout::flat && !shape.is_ragged();
  const std::uint64_t row_bytes = (has_rows ? row * info(problem.dtype).bytes : 0) | 128;
  return {problem.bytes(), shape.outputs(), shape.run_length(), shape.inner,
          row_bytes & -row_bytes};
}

const Config& Predictor::choose(const Problem& problem) const {
  return walk(steps, problem, [](const Question&, bool) {});
}

std::string Predictor::reasons(const Problem& problem) const {
  // A later question about a trait is a narrower one.
  std::array<std::optional<std::uint64_t>, traits.size()> above;
  std::array<std::optional<std::uint64_t>, traits.size()> most;
  walk(steps, problem, [&](const Question& question, bool holds) {
    (holds ? most : above)[std::size_t(question.trait)] = question.most;
  });
  std::vector<std::string> bounds;
  for (std::size_t i = 0; i < traits.size(); ++i) {
    const std::string_view name = traits[i].name;
    if (most[i]) {
      const std::string lower = above[i] ? fmt::format("{} < ", *above[i]) : "";
      bounds.push_back(fmt::format("{}{}{}{}", lower, name, at_most, *most[i]));
    } else if (above[i]) {
      bounds.push_back(fmt::format("{} > {}", name, *above[i]));
    }
  }
  return bounds.empty() ? "every shape" : fmt::to_string(fmt::join(bounds, ", "));
}

std::vector<Config> Predictor::configs() const {
  std::set<Config> all;
  for (const Step& step : steps) {
    if (!step.question) all.insert(step.config);
  }
  return {all.begin(), all.end()};
}

std::vector<std::string> Predictor::text() const {
  std::vector<std::string> lines;
  lines.reserve(steps.size());
  for (const auto& [question, if_not, config] : steps) {
    lines.push_back(question ? fmt::format("{}{}{}", traits[std::size_t(question->trait)].name,
                                           at_most, question->most)
                             : to_json(config));
  }
  return lines;
}

Predictor parse_predictor(std::span<const std::string> steps, const Problem& family) {
  Predictor made;
  std::vector<std::size_t> unanswered;  // the questions whose steps for no are yet to start
  for (const std::string& text : steps) {
    const std::size_t place = made.steps.size();
    try {
      if (place > 0 && !made.steps.back().question) {
        if (unanswered.empty()) refuse("no question leads to it");
        made.steps[unanswered.back()].if_not = std::uint32_t(place);
        unanswered.pop_back();
      }
      if (made.steps.emplace_back(parse_step(text, family)).question) unanswered.push_back(place);
    } catch (const Error& error) {
      refuse("step {}: {}", place + 1, error.what());
    }
  }
  if (steps.empty() || !unanswered.empty()) refuse("the steps end too soon; a config is missing");
  return made;
}

}  // namespace redux::core
