#include "arena/book.h"

#include "base/archive/gzip.h"
#include "base/host/writing.h"
#include "base/unpack/tar_writer.h"
#include "engine/notation/fen.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class BookFiles : public testing::Test {
 protected:
  std::vector<Game> read(const fs::path& path) {
    notes_.clear();
    return read_book(path, [&](const std::string& note) { notes_.push_back(note); });
  }

  std::vector<Game> read_bytes(const std::string& bytes) {
    write_atomically(scratch_ / "book", bytes, Durability::Volatile);
    return read(scratch_ / "book");
  }

  const std::vector<std::string>& notes() const { return notes_; }

  static std::string line() { return "4k3/8/8/1pP5/8/8/8/4K3 w - b6"; }

 private:
  Scratch scratch_;
  std::vector<std::string> notes_;
};

TEST_F(BookFiles, ABadLineIsNamedAndSkippedWhereverItIs) {
  for (const std::string bad : {"My openings", "4k3/8/8/8 w - -", "8/8/8/8/8/8/8/8 w - -"}) {
    for (int place = 0; place < 3; ++place) {
      std::string text;
      for (int i = 0; i < 3; ++i) text += (i == place ? bad : line()) + '\n';
      EXPECT_EQ(read_bytes(text).size(), 2) << text;
      EXPECT_THAT(notes(), ElementsAre(HasSubstr(concat("book: line ", place + 1, ": bad FEN"))));
    }
  }
}

TEST_F(BookFiles, LinesMayEndInANulOrHaveMoves) {
  const std::string nul(1, '\0');
  const auto games = read_bytes(line() + nul + "\r\n" + line() + " moves c5b6" + nul + "\n" +
                                line() + " c0 \"two moves win\";\nstartpos moves e2e4\n\x1A");
  ASSERT_EQ(games.size(), 4);
  EXPECT_THAT(notes(), ElementsAre());
  EXPECT_EQ(to_fen(games[1].position()), "4k3/8/1P6/8/8/8/8/4K3 b - - 0 1");
  EXPECT_EQ(to_fen(games[2].position()), line() + " 0 1");
  EXPECT_THAT(refusal([&] { read_bytes("a" + nul + "b" + nul); }), HasSubstr("not a text file"));
}

TEST_F(BookFiles, AnArchiveGivesItsBooksAndNothingElse) {
  const std::string archive = tar_member("README", "Play 1. d4!") + tar_member("a.txt", line()) +
                              tar_member("._a.epd", "junk") +
                              tar_member("b.pgn.gz", gzip("e4 *\nc4 *")) + tar_end();
  EXPECT_EQ(read_bytes(archive).size(), 3);
  EXPECT_THAT(notes(), ElementsAre());
  EXPECT_THAT(refusal([&] { read_bytes(archive.substr(0, 2048)); }), HasSubstr("cut short"));
}

TEST_F(BookFiles, PublishedSuitesAreReadWhole) {
  REQUIRE_DATA("suites");
  for (const auto& [name, size] : {std::pair{"bratko-kopec.epd", 24},
                                   {"FRC_openings.epd.zip", 960},
                                   {"STS1-STS15_LAN_v3.epd", 1500},
                                   {"UHO_4060_v4-first-2000.epd", 2000}}) {
    EXPECT_EQ(read(data_path("suites") / name).size(), size) << name;
    EXPECT_THAT(notes(), ElementsAre()) << name;
  }
}

}  // namespace
}  // namespace shahmat
