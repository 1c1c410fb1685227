// Learns a number from examples, by gradient boosting: each small tree mends a share of what the
// trees before it got wrong.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace redux::tuner {

using Features = std::array<float, 21>;

struct Example {
  Features features;
  double value;
};

class Regression {
 public:
  explicit Regression(const std::vector<Example>& examples);

  double operator()(const Features& features) const;

 private:
  struct Node {
    std::uint32_t feature = 0;
    float most = 0;
    std::uint32_t if_not = 0;  // 0 in a leaf; the node for yes comes next
    float value = 0;           // of a leaf
  };
  struct Row;
  using Edges = std::array<std::vector<float>, Features{}.size()>;

  void grow(std::span<Row> rows, const Edges& edges, int depth);

  std::vector<Node> nodes_;
  std::vector<std::uint32_t> roots_;
};

}  // namespace redux::tuner
