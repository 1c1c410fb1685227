// Chooses the config for a problem: a tuned winner where one is near enough, else a prediction,
// else the rule.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "runtime/src/select/catalog.hpp"

namespace redux::core {

using Match = redux_match;

inline constexpr auto matches = std::to_array<Named<Match>>({
    {REDUX_MATCH_SAME_SHAPE, "same_shape"},
    {REDUX_MATCH_NEAREST_SHAPE, "nearest_shape"},
    {REDUX_MATCH_LIKE_PROBLEM, "like_problem"},
    {REDUX_MATCH_SAME_ARCHITECTURE, "same_architecture"},
    {REDUX_MATCH_BUILT_IN_RULE, "built_in_rule"},
    {REDUX_MATCH_PREDICTED, "predicted"},
});

inline const Named<Match>& info(Match match) { return row_of(matches, match, "match"); }

struct Choice {
  Config config;
  Match match;
  const Series* series = nullptr;  // in the catalog; null for the built-in rule
  const Entry* entry = nullptr;    // null also for a prediction
  Shape shape;                     // that the predictor was asked about
  bool is_substitute = false;      // for a better choice that is barred
};

// A sentence on where the choice came from.
std::string reason(const Choice& choice);

using IsBarred = std::function<bool(const Config&)>;

// Ranks the catalog once for a family, so that choosing for a shape is quick.
class Lookup {
 public:
  Lookup(const Catalog& catalog, const Problem& problem, Device device);

  // Passes over the winners that are barred. The built-in rule never is. Unless `may_yield`, a
  // winner in reach is taken even where a prediction or the rule is likely to be faster.
  Choice choose(const Shape& shape, const IsBarred& is_barred = {}, bool may_yield = true) const;

  // Of all the winners that it draws on.
  std::set<Shape> tuned_shapes() const;
  // That a prediction may give.
  std::vector<Config> predicted_configs() const;

 private:
  // Series that are equally like the problem.
  struct Tier {
    Match match;
    std::vector<const Series*> series;
    // Of the same device. It comes after the problem's own winners, and before any others.
    const Series* predicting = nullptr;
  };

  // Has no entry if none is in reach.
  Choice nearest_in(const Tier& tier, const Problem& wanted, const IsBarred& is_barred) const;
  static std::optional<Choice> predicted(const Tier& tier, const Problem& wanted,
                                         const IsBarred& is_barred);
  std::optional<Choice> borrowed(const Problem& wanted, const IsBarred& is_barred) const;

  Problem problem_;
  Device device_;
  std::vector<Tier> tiers_;                 // best first
  std::shared_ptr<const Lookup> stand_in_;  // of a map: among the plain problems
};

}  // namespace redux::core
