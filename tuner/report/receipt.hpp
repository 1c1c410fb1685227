// Says what a command wrote into a file of winners, and which driver its kernels need.
#pragma once

#include <span>
#include <string>

#include "db/records.hpp"

namespace redux::tuner {

struct Receipt {
  std::string file;
  std::size_t bytes;
  std::size_t winner_count;
  std::size_t predictor_count;
  std::span<const db::Cubin> cubins;
};

void print_receipt(const Receipt& receipt, bool is_json);

}  // namespace redux::tuner
