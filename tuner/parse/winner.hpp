// Checks a winner that a person may have typed.
#pragma once

#include "db/records.hpp"

namespace redux::tuner {

// A db::Vet: refuses a winner that cannot run, and spells the others as the tuner does.
void vet(db::Winner& winner, const std::vector<db::Operator>& of_file);

}  // namespace redux::tuner
