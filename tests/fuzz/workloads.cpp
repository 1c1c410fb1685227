// A workload, from the bytes of its file.
#include <algorithm>
#include <functional>

#include "tests/fuzz/reader.hpp"
#include "tuner/parse/text_file.hpp"
#include "tuner/parse/workload.hpp"

namespace redux::fuzz {
namespace {

std::vector<std::string> workload_seeds() {
  std::string utf16 = "\xff\xfe";
  for (const char c : std::string_view("op\tdtype\tn\r\nmax\tf16\t1 000\r\n")) utf16 += {c, '\0'};
  return {"op,dtype,size\nsum,f32,1e6\nargmax,float16,1e3..1e5\n",
          "# no header\nsum,f32,1000,f64,exact,warm\nnanvar,bf16,,,fast,,4096x1024,0\n",
          "\xef\xbb\xbfOur calls\r\n\r\nOp;Type;N;Notes\r\nSUM;half;2,5E+03;\"a\r\n\"\"b\"\"\"\r\n",
          "op|dtype|shape|axis|segments\nmin|i8|(8, 4, 2)|-2|\nmean|f32:f64|||10:1k:equal\n",
          "sum f32 1e6\nuser_0123456789abcdef f32 4k\n",
          utf16};
}

// As REDUX_RECORD writes them.
std::string recorded(const std::vector<core::Problem>& problems) {
  std::string text = "op,dtype,size,accumulator,mode,input_state,shape\n";
  for (const core::Problem& problem : problems) {
    const db::Problem names = core::to_record(problem);
    text += fmt::format("{},{},{},{},{},{},{}\n", names.op, names.dtype, names.size,
                        names.accumulator, names.mode, names.input, names.shape);
  }
  return text;
}

bool check_workload(std::string_view bytes) {
  const auto read = [](std::string_view text) {
    return tuner::parse_workload(text, REDUX_MODE_REPEATABLE, REDUX_INPUT_COLD).problems;
  };
  const auto text = unless_refused(REDUX_ERROR_BAD_TABLE,
                                   [&] { return tuner::as_text("w.csv", std::string(bytes)); });
  if (!text) return false;
  require(text->find('\r') == std::string::npos, "every line ends alike");
  auto problems = unless_refused(REDUX_ERROR_INVALID_ARGUMENT, [&] { return read(*text); });
  if (!problems) return false;

  require(std::ranges::adjacent_find(*problems, std::greater_equal{}) == problems->end(),
          "the problems are sorted and distinct");
  // A range may give thousands that differ only in size.
  if (problems->size() > 40) problems->erase(problems->begin() + 20, problems->end() - 20);
  for (const core::Problem& problem : *problems) {
    require(core::from_record(core::to_record(problem)) == problem, "a problem can be stored");
  }
  require(read(recorded(*problems)) == *problems, "the problems read back");
  return true;
}

}  // namespace

const Reader workloads{workload_seeds, check_workload};

}  // namespace redux::fuzz
