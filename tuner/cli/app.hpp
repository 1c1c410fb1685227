// The command line's grammar and help.
#pragma once

#include "tuner/cli/commands.hpp"

namespace redux::tuner {

// Parses the arguments and runs the command. Bad usage is thrown as REDUX_ERROR_INVALID_ARGUMENT.
ExitStatus run_app(int argc, const char* const* argv);

}  // namespace redux::tuner
