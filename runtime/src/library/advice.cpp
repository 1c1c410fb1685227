#include "runtime/src/library/advice.hpp"

#include <filesystem>
#include <system_error>

#include "db/shell.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/problem/arch.hpp"
#include "runtime/src/problem/map.hpp"
#include "runtime/src/system/environment.hpp"
#include "runtime/src/system/files.hpp"

namespace redux::core {
namespace {

// One that another process would find too, as it would not /dev/stdin.
bool is_on_disk(const std::string& name) {
  std::error_code ignored;
  return !name.starts_with("/dev/") && std::filesystem::is_regular_file(name, ignored);
}

// An operator's name is any text, and a file of that name may hold something else.
bool holds(const std::string& file, const std::string& source) {
  const auto text = is_on_disk(file) ? read_file(file, limits::operator_source.most) : std::nullopt;
  return text && text->starts_with(source) &&
         text->find_first_not_of(" \t\n", source.size()) == std::string::npos;
}

// The user's own file, or else a copy. Empty if none can be written.
std::optional<std::string> file_with(Op op, const OperatorSource& source) try {
  if (holds(source.file, source.text)) return source.file;
  const auto cache = compile_cache_path();
  if (!cache) return std::nullopt;
  std::string copy = std::filesystem::absolute(*cache / fmt::format("{}.cu", info(op).name));
  std::filesystem::create_directories(*cache);
  if (!holds(copy, source.text)) replace_file(copy, source.text + "\n");
  return copy;
} catch (const std::system_error&) {
  return std::nullopt;
}

// On one line, and with nothing in it that would end a quotation.
std::string command_to_print(std::string_view text) {
  std::string format;
  for (const unsigned char c : text) {
    const bool is_plain = c >= ' ' && c != 0x7f && c != '\'' && c != '`' && c != '\\' && c != '%';
    format += is_plain ? std::string(1, char(c)) : c == '\n' ? "\\n" : fmt::format("\\{:03o}", c);
  }
  return fmt::format("printf '{}'", format);
}

// Nothing for the modes that one default tuning serves.
std::string mode_after(std::string_view prefix, const Problem& problem) {
  if (problem.strictest().mode == REDUX_MODE_REPEATABLE) return "";
  return fmt::format("{}{}", prefix, info(problem.mode).name);
}

// `program`, with the flags that name the problem's operator, dtype and mode.
std::string command_on_family(std::string_view program, const Problem& problem) {
  std::string command(program);
  for (const Op op : custom_ops_in(problem.op)) {
    const std::optional<OperatorSource> source = source_of(op);
    if (!source) continue;
    const std::optional<std::string> file = file_with(op, *source);
    command += " --op-file " + db::shell_word(file.value_or("/dev/stdin"));
    if (!file) command = fmt::format("{} | {}", command_to_print(source->text), command);
  }
  if (const Map* map = info(problem.op).map) {
    command += " --map " + db::shell_word(to_text(*map));
  } else {
    if (!source_of(problem.op)) command += fmt::format(" --ops {}", info(problem.op).name);
    command += " --dtypes " + dtype_label(problem);
  }
  return command + mode_after(" --mode ", problem);
}

std::string shape_flag(const Shape& shape) {
  if (shape.layout == Layout::flat) return "--sizes " + shape_label(shape);
  if (shape.layout == Layout::segments) return "--" + shape_label(shape);
  return fmt::format("--shapes '{}'", shape_label(shape));
}

}  // namespace

void fail_demand(Demand demand, const Problem& problem, const Device& device,
                 std::string_view reason) {
  fail(REDUX_ERROR_NOT_TUNED, "{} has no {} match on the {}: {}; tune it there with `{}`",
       describe(problem), info(demand).name, device.name, reason, command_to_tune(problem));
}

std::string command_to_tune(const Problem& problem) {
  return fmt::format("{} {}{}", command_on_family("redux-tune", problem), shape_flag(problem.shape),
                     problem.input == REDUX_INPUT_COLD
                         ? ""
                         : fmt::format(" --input {}", info(problem.input).name));
}

std::string command_to_compile(const Problem& problem, int arch) {
  const std::string_view layout = info(problem.shape.layout).name;
  const bool is_flat = problem.shape.layout == Layout::flat;
  return fmt::format("{}{} --arch sm_{} -o {}-{}{}{}.redux",
                     command_on_family("redux-tune export", problem),
                     is_flat ? "" : fmt::format(" --layouts {}", layout), arch,
                     info(problem.op).name, info(problem.dtype).name, mode_after("-", problem),
                     is_flat ? "" : fmt::format("-{}", layout));
}

std::optional<std::string> table_to_refresh(const Problem& problem, int arch,
                                            const Catalog& catalog) {
  Problem wanted = problem.family().strictest();
  wanted.input = REDUX_INPUT_COLD;
  for (const ForeignCubin& cubin : catalog.foreign_cubins()) {
    if (runs_on(cubin.arch, arch) && family_of_kernel(cubin.kernel) == wanted) return cubin.source;
  }
  return std::nullopt;
}

// An embedded table has the name of its source file, and one in memory has any name.
std::string advice_to_refresh(const std::string& table) {
  const bool is_embedded = table.ends_with(".cpp");
  const bool names_file = is_embedded || is_on_disk(table);
  return fmt::format(
      "{} has kernels from another release of redux. With NVRTC and no need of a GPU, "
      "`redux-tune refresh {}` compiles them again{}",
      table, names_file ? db::shell_word(table) : "FILE",
      is_embedded  ? "; then build the program again"
      : names_file ? ""
                   : ", where FILE is the file that it came from");
}

}  // namespace redux::core
