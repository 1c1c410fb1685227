// A run that is meant for one version of CUDA names it in REDUX_REQUIRE_CUDA, such as 12000.
#include <cuda.h>
#include <gtest/gtest.h>
#include <nvrtc.h>

#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/system/environment.hpp"

namespace redux::test {
namespace {

TEST(Toolkit, IsTheOneRequired) {
  const auto required = core::environment("REDUX_REQUIRE_CUDA");
  if (!required) GTEST_SKIP() << "any will do";
  const int version = std::stoi(*required);
  EXPECT_EQ(CUDA_VERSION, version) << "in cuda.h";
  EXPECT_EQ(core::nvrtc_version(90), version) << "in the NVRTC that redux opens";
  int major = 0;
  int minor = 0;
  nvrtcVersion(&major, &minor);
  EXPECT_EQ(1000 * major + 10 * minor, version) << "in the NVRTC that the tests link";
}

}  // namespace
}  // namespace redux::test
