// The subject of a problem that has no map.
#pragma once

#include <functional>

#include "tuner/measure/gpu_session.hpp"
#include "tuner/measure/subject.hpp"

namespace redux::tuner {

// The right answer for a run of a dataset that has just been laid out.
using Oracle = std::function<Expected(const Dataset&, const Run&)>;

class PlainSubject : public Subject {
 public:
  PlainSubject(GpuSession& session, const Problem& problem, Oracle oracle)
      : session_(session), problem_(problem), oracle_(std::move(oracle)) {}

  std::vector<Recipe> recipes(Phase phase) const override;
  Check lay_out(const Recipe& recipe) override;
  std::uint64_t call_bytes() const override;
  std::vector<Reduction> lay_out_timed(std::uint64_t calls) override;

 private:
  std::uint64_t operand_bytes() const;
  Check check_of(const Dataset& dataset, std::vector<Window> windows);

  GpuSession& session_;
  Problem problem_;
  Oracle oracle_;
  std::vector<Window> last_windows_;  // which tell the outputs' dtypes
};

}  // namespace redux::tuner
