// Checks a winner or a predictor that a person may have typed.
#pragma once

#include "db/forms/json.hpp"

namespace redux::tuner {

// Refuses a record that cannot run, and spells the others as the tuner does.
db::Vet vet();

}  // namespace redux::tuner
