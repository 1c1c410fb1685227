// `redux-tune refresh`: compiles a file's kernels again, in place. It needs no GPU.
#include <algorithm>

#include "db/database.hpp"
#include "db/forms/source.hpp"
#include "db/shell.hpp"
#include "runtime/src/system/files.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/files.hpp"
#include "tuner/deploy/required_kernels.hpp"
#include "tuner/process/interrupt.hpp"
#include "tuner/report/receipt.hpp"

namespace redux::tuner {
namespace {

// 0 if there are none.
int newest_cuda(const std::vector<db::Cubin>& cubins) {
  return cubins.empty() ? 0
                        : std::ranges::max_element(cubins, {}, &db::Cubin::cuda_major)->cuda_major;
}

// A database takes the cubins in one transaction, and keeps all else.
void write_back(const std::string& file, const db::Table& table) {
  if (!is_table(file))
    return db::Database(file, db::Access::write, check_interrupt)
        .store(db::Table{.cubins = table.cubins});
  const std::string image = db::table_image(table);
  replace_file(file, form_of(file) == ".cpp" ? db::table_source(image) : image,
               Durability::stays_whole);
}

}  // namespace

ExitStatus refresh_command(const Flags& flags) {
  const std::string& file = flags.files.front();
  if (form_of(file) == ".json") refuse("{}: JSON holds no kernels, so it needs no refresh", file);
  defer_interrupts();
  db::Table table = read_table(file);
  const int cuda_before = newest_cuda(table.cubins);
  table.cubins = refreshed_cubins(file, table);
  check_interrupt();
  write_back(file, table);
  print_receipt({file, std::filesystem::file_size(file), table.winners.size(),
                 table.predictors.size(), table.cubins},
                flags.json);
  if (cuda_before > 0 && newest_cuda(table.cubins) > cuda_before) {
    fmt::print(stderr,
               "Its kernels were from CUDA {0}. To serve the older drivers again, name an NVRTC "
               "{0} in REDUX_NVRTC and run: redux-tune refresh {1}\n",
               cuda_before, db::shell_word(file));
  }
  return done;
}

}  // namespace redux::tuner
