// redux-tune with what people really type, and on machines unlike the usual one.
#include "runtime/src/system/files.hpp"
#include "tests/tuner/command_test.hpp"

namespace redux::test {
namespace {

class Everyday : public CommandTest {
 protected:
  std::string workload(const std::string& text) const {
    core::replace_file(folder / "w.csv", text);
    return " --workload " + folder / "w.csv";
  }

  std::string dry_run_of_cell(const std::string& column, const std::string& cell,
                              char separator = ',') const {
    return "--dry-run" + workload(fmt::format("op{0}dtype{0}{1}\nsum{0}f32{0}\"{2}\"\n", separator,
                                              column, cell));
  }

  std::string many_rows() const {
    std::string text = "op,dtype,size\n";
    for (int size = 1; size <= 200'000; ++size) text += fmt::format("sum,f32,{}\n", size);
    return workload(text);
  }
};

TEST_F(Everyday, AHeaderMayStartWithAHash) {
  const auto clean =
      run_json("--dry-run" + workload("op,dtype,size,mode\nsum,f32,1e3,\nmax,f16,20,fast\n"));
  for (const char* text : {
           "#,op,dtype,size,mode\n1,sum,f32,1e3\n2,max,f16,20,fast\n",
           ("Our calls\n\"#\";\"op\";\"dtype\";\"size\";mode\n"
            "# hot\n1;sum;f32;1e3\n2;max;f16;20;fast\n"),
           "#\t\"op\"\tdtype\tsize\tmode\n1\tsum\tf32\t1e3\n2\tmax\tf16\t20\tfast\n",
           "# size op dtype mode\n1e3 sum f32\n20 max f16 fast\n",
           "#op,dtype,size,mode\nsum,f32,1e3,\nmax,f16,20,fast\n",
           "#,op,dtype,size\n1,sum,f32,1e3\n#,mode,op,dtype,size\n1,fast,max,f16,20\n",
           // These are comments.
           "#,op,dtype,size\nsum,f32,1e3\nmax,f16,20,,fast\n",
           "op,dtype,size,mode\n#size,op,dtype\nsum,f32,1e3\nmax,f16,20,fast\n",
       }) {
    EXPECT_EQ(run_json("--dry-run" + workload(text)), clean) << text;
  }
  expect_failure("--dry-run" + workload("#,op,dtype,size\n1,smu,f32,5\n"), 2, "line 2: op: 'smu'");
}

TEST_F(Everyday, AnAmbiguousNumberInAFlagIsNamed) {
  for (const char* flag :
       {"--sizes 1.000", "--sizes 1.000..1e6", "--sizes 5,1.000k", "--shapes 1.000x8",
        "--segments 1.000:1e6", "--budget 1.000s", "--timeout 1.000ms"}) {
    expect_failure(std::string("--dry-run ") + flag, 2, "'1.000' could be 1000 or a decimal");
  }
  for (const char* flag : {"--sizes 1,024..1e6", "--sizes 1,024k", "--shapes 8x1,024x768"}) {
    expect_failure(std::string("--dry-run ") + flag, 2, "commas make a list");
  }
  EXPECT_EQ(
      run_json("--dry-run --dtypes f32 --budget 0.125 --sizes 128,256,1.024e3,1.5k,2.0")["problems"]
          .size(),
      5);
}

TEST_F(Everyday, AnAmbiguousNumberInACellIsNamed) {
  expect_failure(dry_run_of_cell("size", "128,256,512"), 2,
                 "line 2: size: '128,256,512' could be 128256512 or a list");
  for (const char* cell : {"128,256", "32,64,128", "512,256,128", "100,250,999", "128 256 512",
                           "512,1k", "128,256..1e9"}) {
    expect_failure(dry_run_of_cell("size", cell), 2, "or a list");
  }
  expect_failure(dry_run_of_cell("size", "1,5e3..1e6", ';'), 2, "a decimal or a list");
  expect_failure(dry_run_of_cell("size", "1,500k"), 2, "could be 1500 or a decimal");
  expect_failure(dry_run_of_cell("shape", "1.000x8"), 2, "could be 1000 or a decimal");
  expect_failure(dry_run_of_cell("shape", "(16,384, 768)"), 2, "could mark thousands");
  expect_failure(dry_run_of_cell("segments", "10:2.000"), 2, "could be 2000 or a decimal");

  const std::map<std::string, int> sizes = {{"50,257", 50'257},       {"16,384", 1 << 14},
                                            {"1,048,576", 1 << 20},   {"268,435,456", 1 << 28},
                                            {"1,234,567", 1'234'567}, {"2,5E+03", 2500},
                                            {"2500,00", 2500}};
  for (const auto& [cell, size] : sizes) {
    EXPECT_EQ(run_json(dry_run_of_cell("size", cell))["problems"][0]["size"], size) << cell;
  }
}

TEST_F(Everyday, ALongListingNeedsLittleMemory) {
  if (REDUX_IS_SANITIZED) GTEST_SKIP() << "a sanitizer needs more";
  const Finished finished =
      Process("prlimit --as=307200000 env " + command("--dry-run --json" + many_rows())).wait();
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out, testing::EndsWith("\"size\": 200000\n    }\n  ]\n}\n"));
}

TEST_F(Everyday, ALackOfHostMemoryIsNamed) {
  if (REDUX_IS_SANITIZED) GTEST_SKIP() << "a sanitizer needs more";
  std::string json = "[0";
  for (int i = 0; i < 1'000'000; ++i) json += ",[0]";
  core::replace_file(folder / "w.json", json + "]");
  for (const std::string& arguments :
       {"--dry-run --json" + many_rows(), "import " + folder / "w.json"}) {
    const Finished finished = Process("prlimit --data=20000000 env " + command(arguments)).wait();
    EXPECT_EQ(finished.status, 1) << arguments;
    EXPECT_THAT(finished.err, testing::StartsWith("redux-tune: out of host memory; "));
  }
}

TEST_F(Everyday, ALackOfRoomForThreadsIsNamed) {
  if (REDUX_IS_SANITIZED) GTEST_SKIP() << "a sanitizer needs more";
  const std::string stacks_too_large = "prlimit --stack=1000000000 --as=900000000 env ";
  EXPECT_THAT(Process(stacks_too_large + command("--sizes 1e3")).wait().err,
              testing::StartsWith("redux-tune: no room for another thread"));
}

TEST_F(Everyday, TheTunersTableTellsProblemsApart) {
  const std::string rows = "sum,f32,1e3\nsum,f32,1e3,,,warm\nsum,f32,1e3,,fast,produced\n";
  const std::string table =
      run("--effort quick --unrolls 2 --block-sizes 128" + workload(rows)).out;
  for (const char* cells : {"repeatable +cold", "repeatable +warm", "fast +produced"}) {
    EXPECT_THAT(table, testing::ContainsRegex(std::string("sum +f32 +1e3 +") + cells));
  }
}

TEST_F(Everyday, ShowTellsModelsOfOneNameApart) {
  core::Device smaller = h100();
  smaller.memory_gib = 40;
  write_table(database, {{winner_of(f32_sum(1000), {}), winner_of(f32_sum(1000), {}, smaller)}});
  EXPECT_THAT(run("show").out, testing::ContainsRegex("L2, 40 GiB.*L2, 80 GiB"));
}

TEST_F(Everyday, AnIntegratedGpuHasNoKnownPeak) {
  const auto result = tune("--sizes 1e6", "integrated=1");
  EXPECT_EQ(result["status"], "tuned");
  EXPECT_EQ(result["failed_trial_count"], 0);
  EXPECT_EQ(result["share_of_peak"], nullptr);
  EXPECT_THAT(run("devices", "integrated=1").out, testing::EndsWith(" -\n"));
}

TEST_F(Everyday, AnIntegratedGpusStoredPeakIsNotBelieved) {
  write_table(database, {{winner_of(f32_sum(1'000'000), {}, {"Orin", 87, 16, 4 << 20, 62, 60})}});
  EXPECT_THAT(run("show").out, testing::EndsWith(" -\n"));
  EXPECT_EQ(run_json("show")["winners"][0]["device"]["peak_gbs"], 0);
}

TEST_F(Everyday, AGpuInExclusiveProcessModeIsNamed) {
  for (const std::string& arguments : {std::string(small_space), std::string("ladder")}) {
    expect_failure(arguments + " --sizes 1e3", 3, "exclusive-process mode", "holder=1");
  }
  EXPECT_EQ(count("trials"), 0);
}

}  // namespace
}  // namespace redux::test
