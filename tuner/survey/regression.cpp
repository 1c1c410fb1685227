#include "tuner/survey/regression.hpp"

#include <algorithm>
#include <optional>

namespace redux::tuner {
namespace {

constexpr int trees = 120;
constexpr int most_depth = 7;
constexpr double share_mended = 0.12;
constexpr double fewest_in_leaf = 4;
constexpr std::size_t most_bins = 96;
constexpr std::size_t feature_count = Features{}.size();

struct Tally {
  double sum = 0;
  double count = 0;

  void add(const Tally& other) {
    sum += other.sum;
    count += other.count;
  }
  // How much of the squared error goes if all of these are mended by their mean.
  double gain() const { return sum * sum / count; }
};

// The top of each bin, such that the bins are about equally full.
std::vector<float> edges_of(const std::vector<Example>& examples, std::size_t feature) {
  std::vector<float> values;
  values.reserve(examples.size());
  for (const Example& example : examples) values.push_back(example.features[feature]);
  std::ranges::sort(values);
  std::vector<float> edges;
  for (std::size_t bin = 1; bin < most_bins; ++bin) {
    const auto above = std::ranges::upper_bound(values, values[bin * values.size() / most_bins]);
    if (above != values.end()) edges.push_back((above[-1] + *above) / 2);
  }
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

}  // namespace

struct Regression::Row {
  std::array<std::uint8_t, feature_count> bins;
  double error;
};

Regression::Regression(const std::vector<Example>& examples) {
  if (examples.empty()) return;
  Edges edges;
  for (std::size_t f = 0; f < feature_count; ++f) edges[f] = edges_of(examples, f);
  std::vector<Row> rows;
  for (const auto& [features, value] : examples) {
    Row& row = rows.emplace_back(Row{{}, value});
    for (std::size_t f = 0; f < feature_count; ++f)
      row.bins[f] = std::ranges::lower_bound(edges[f], features[f]) - edges[f].begin();
  }
  for (int tree = 0; tree < trees; ++tree) {
    roots_.push_back(nodes_.size());
    grow(rows, edges, most_depth);
  }
}

void Regression::grow(std::span<Row> rows, const Edges& edges, int depth) {
  Tally all;
  for (const Row& row : rows) all.add({row.error, 1});
  double best_gain = all.gain() + 1e-6;
  std::optional<std::pair<std::size_t, std::size_t>> split;
  for (std::size_t f = 0; f < feature_count && depth > 0; ++f) {
    std::array<Tally, most_bins> bins{};
    for (const Row& row : rows) bins[row.bins[f]].add({row.error, 1});
    Tally below;
    for (std::size_t bin = 0; bin < edges[f].size(); ++bin) {
      below.add(bins[bin]);
      const Tally above{all.sum - below.sum, all.count - below.count};
      if (std::min(below.count, above.count) < fewest_in_leaf) continue;
      if (const double gain = below.gain() + above.gain(); gain > best_gain) {
        best_gain = gain;
        split = {f, bin};
      }
    }
  }
  if (!split) {
    const double mend = share_mended * all.sum / all.count;
    for (Row& row : rows) row.error -= mend;
    return nodes_.push_back({.value = float(mend)});
  }
  const std::size_t feature = split->first;
  const auto middle = std::stable_partition(
      rows.begin(), rows.end(), [&](const Row& row) { return row.bins[feature] <= split->second; });
  const std::size_t own = nodes_.size();
  nodes_.push_back({std::uint32_t(feature), edges[feature][split->second]});
  grow({rows.begin(), middle}, edges, depth - 1);
  nodes_[own].if_not = nodes_.size();
  grow({middle, rows.end()}, edges, depth - 1);
}

double Regression::operator()(const Features& features) const {
  double sum = 0;
  for (std::uint32_t at : roots_) {
    while (nodes_[at].if_not != 0)
      at = features[nodes_[at].feature] <= nodes_[at].most ? at + 1 : nodes_[at].if_not;
    sum += nodes_[at].value;
  }
  return sum;
}

}  // namespace redux::tuner
