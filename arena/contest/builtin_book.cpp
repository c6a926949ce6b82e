#include "arena/contest/builtin_book.h"

#include "base/embed.h"
#include "base/error.h"
#include "base/random.h"
#include "engine/notation/pgn_reader.h"

SHAHMAT_EMBED(shahmat_book, SHAHMAT_BUILTIN_BOOK);

namespace shahmat {

std::vector<Game> builtin_book(uint64_t seed) {
  std::vector<Game> book;
  read_pgn(
      prefixed_source({shahmat_book_begin, shahmat_book_end}),
      {.game = [&](const PgnGame& entry) { book.push_back(entry.game); },
       .skipped = [](const std::string& reason) { throw Error("the built-in book: ", reason); }});
  Random(seed).shuffle(std::span(book));
  return book;
}

}  // namespace shahmat
