// `seal-table DATABASE TABLE` writes a table as `redux-tune export` does, but of only the cubins
// that the database has. An export adds those for every other shape, which come to megabytes.
#include <cstdio>
#include <exception>

#include "db/database.hpp"
#include "runtime/src/system/files.hpp"

int main(int argc, char** argv) try {
  using namespace redux;
  if (argc != 3) throw std::invalid_argument("give a database, and the table to write");
  core::replace_file(argv[2], db::table_image(db::Database(argv[1], db::Access::read).table()));
} catch (const std::exception& error) {
  std::fprintf(stderr, "seal-table: %s\n", error.what());
  return 1;
}
