// The subject of a map's problem.
#pragma once

#include "tuner/measure/map_reference.hpp"
#include "tuner/measure/subject.hpp"

namespace redux::tuner {

class MapSubject : public Subject {
 public:
  MapSubject(GpuSession& session, const Problem& problem, MapReference& reference)
      : session_(session), problem_(problem), map_(*info(problem.op).map), reference_(reference) {}

  // Those of a plain problem, with no run longer than the reference takes.
  std::vector<Recipe> recipes(Phase phase) const override;
  Check lay_out(const Recipe& recipe) override;
  std::uint64_t call_bytes() const override;
  std::vector<Reduction> lay_out_timed(std::uint64_t calls) override;

 private:
  void fill(const MapLayout& layout, std::uint64_t copies);
  Check check_of(const Shape& shape, const MapLayout& layout, const char* memory);

  GpuSession& session_;
  Problem problem_;
  const Map& map_;
  MapReference& reference_;
  std::vector<std::vector<Window>> last_windows_;  // which tell the outputs' dtypes
};

}  // namespace redux::tuner
