// `pack-shipped OUTPUT JSON...`, a step of the build: writes the source of shipped_image().
// Parsing the JSON at run time would hold up every program's first call.
#include <fstream>
#include <iostream>
#include <sstream>

#include "db/database.hpp"
#include "db/forms/json.hpp"
#include "db/forms/source.hpp"

int main(int argc, char** argv) try {
  using namespace redux::db;
  Table table;
  for (int i = 2; i < argc; ++i) {
    std::ostringstream text;
    text << std::ifstream(argv[i]).rdbuf();
    for (Winner& winner : parse_winners(argv[i], text.str())) {
      table.winners.push_back(std::move(winner));
    }
  }
  std::ofstream output(argv[1]);
  output << "#include \"db/shipped.hpp\"\n"
         << table_array(table_image(std::move(table)))
         << "std::string_view redux::db::shipped_image() { return {table, sizeof table - 1}; }\n";
  if (!output.flush()) throw Error(argv[1], "cannot write it");
} catch (const std::exception& error) {
  std::cerr << "pack-shipped: " << error.what() << '\n';
  return 1;
}
