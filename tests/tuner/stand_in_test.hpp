// Runs redux-tune and the library over the scripted driver, with stand-ins for NVRTC.
#pragma once

#include <functional>

#include "runtime/src/system/files.hpp"
#include "tests/tuner/command_test.hpp"

namespace redux::test {

class StandInTest : public CommandTest {
 protected:
  // Gives the library's file. See fake_cuda/nvrtc.cpp.
  std::string install_nvrtc(const std::string& version, bool has_builtins = true) const {
    const std::string place = folder / ((has_builtins ? "cuda-" : "broken-") + version + "/lib64");
    std::string library = place + "/libnvrtc.so." + version.substr(0, 2);
    if (!std::filesystem::create_directories(place)) return library;
    core::replace_file(place + "/version", version);
    std::filesystem::copy_file(REDUX_STAND_IN_NVRTC, library);
    if (has_builtins)
      std::filesystem::copy_file(library, place + "/libnvrtc-builtins.so." + version);
    return library;
  }

  // A process keeps the NVRTC, the GPUs and the kernels that it has found.
  void in_new_process(const std::function<void()>& checks) const {
    const auto exit_with_verdict = [&] {
      checks();
      const testing::TestResult& result =
          *testing::UnitTest::GetInstance()->current_test_info()->result();
      for (int i = 0; i < result.total_part_count(); ++i) std::cerr << result.GetTestPartResult(i);
      std::filesystem::remove_all(folder / "");
      std::_Exit(HasFailure() ? 1 : 0);
    };
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(exit_with_verdict(), testing::ExitedWithCode(0), "");
  }

  // Runs the command that stands in a message, as a user would paste it, in the test's folder.
  Finished paste(const std::string& message, const std::string& script = "") const {
    const bool is_quoted = message.find('`') != std::string::npos;
    const std::size_t start = is_quoted ? message.find('`') + 1 : message.find("run: ") + 5;
    core::replace_file(folder / "pasted.sh",
                       message.substr(start, message.find_first_of("`\n", start) - start));
    const std::string tools = std::filesystem::path(tuner_path()).parent_path();
    return Process("-C " + folder / "" + " PATH=" + tools + ":\"$PATH\" REDUX_DB=" + database +
                   " FAKE_CUDA='" + script + "' sh pasted.sh")
        .wait();
  }

  // The message of what the call throws.
  static std::string error_of(const std::function<void()>& call) try {
    call();
    return "nothing was thrown";
  } catch (const std::exception& error) {
    return error.what();
  }

  // The stand-in's cubins must stay out of the cache that the other tests share.
  const ScopedVariable cache{"REDUX_CACHE", folder / "cache"};
  const ScopedVariable nvrtc{"REDUX_NVRTC", install_nvrtc("12.9")};
};

}  // namespace redux::test
