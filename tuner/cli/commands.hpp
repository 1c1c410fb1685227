// The commands of redux-tune. Each returns its exit status, or throws.
#pragma once

#include "tuner/cli/flags.hpp"

namespace redux::tuner {

enum ExitStatus { done = 0, failed = 1, bad_usage = 2, no_usable_gpu = 3, interrupted = 130 };

ExitStatus tune_command(const Flags& flags);
ExitStatus survey_command(const Flags& flags);
ExitStatus devices_command(const Flags& flags);
ExitStatus show_command(const Flags& flags);
ExitStatus explain_command(const Flags& flags);
ExitStatus compile_command(const Flags& flags);
ExitStatus export_command(const Flags& flags);
ExitStatus import_command(const Flags& flags);
ExitStatus refresh_command(const Flags& flags);
ExitStatus verify_command(const Flags& flags);
ExitStatus ladder_command(const Flags& flags);
ExitStatus report_command(const Flags& flags);

}  // namespace redux::tuner
