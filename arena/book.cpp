#include "arena/book.h"

#include <algorithm>

#include "base/decoding.h"
#include "base/error.h"
#include "base/text_source.h"
#include "base/unpack/input_files.h"
#include "engine/notation/pgn_reader.h"
#include "engine/notation/position_line.h"

namespace shahmat {
namespace {

constexpr uint64_t kMaxBookBytes = 64 << 20;
constexpr size_t kMaxOpenings = 1 << 21;
constexpr size_t kMaxBookPlies = 1 << 23;
constexpr size_t kMaxBookFaults = 100000;
constexpr size_t kMostNotes = 20;
constexpr size_t kTelltaleText = 1 << 16;

struct BookFile {
  std::string place, text;
};

using OpeningVisitor = std::function<void(const Game&)>;

// Rather than PGN, by the first line that looks like either: a title or a broken one may come
// first.
bool holds_positions(std::string_view text) {
  for (std::string_view line :
       split_lines(without_byte_order_mark(text.substr(0, kTelltaleText)))) {
    line = trim(line);
    if (line.starts_with('#')) continue;
    if (looks_like_position_line(line)) return true;
    if (begins_with_tag(line) || line.starts_with("1.")) return false;
  }
  return false;
}

// An archive also holds licences and notes.
bool is_book(const InputFile& file) {
  if (file.has_suffix(".epd") || file.has_suffix(".fen") || file.has_suffix(".pgn")) return true;
  const std::string_view start = trim(without_byte_order_mark(file.start));
  return file.was_named || begins_with_tag(start) ||
         looks_like_position_line(start.substr(0, start.find_first_of("\r\n")));
}

std::vector<BookFile> read_book_files(const fs::path& path) {
  std::vector<BookFile> files;
  uint64_t room = kMaxBookBytes;
  const auto read = [&](const InputFile& file) {
    if (!is_book(file)) return;
    std::string text = read_up_to(text_source(file.content), room + 1);
    if (text.size() > room)
      throw InputError("larger than the limit of ", kMaxBookBytes >> 20, " MB");
    room -= text.size();
    files.push_back({file.place, std::move(text)});
  };
  visit_input_files(path, read);
  return files;
}

void visit_positions(const std::string& text, const OpeningVisitor& visit, const Notify& skipped) {
  LineReader lines(prefixed_source(text), kMaxBookBytes);
  while (const auto line = lines.next()) {
    std::optional<Game> game;
    try {
      game = parse_position_line(*line);
    } catch (const InputError& error) {
      skipped(concat("line ", lines.number(), ": ", as_utf8(error.what()), "; skipped"));
    }
    if (game) visit(*game);
  }
}

void visit_openings(const std::vector<BookFile>& files, const OpeningVisitor& visit,
                    const Notify& notify) {
  for (const BookFile& file : files) {
    const Notify about_file = [&](const std::string& note) {
      notify(concat(file.place, ": ", note));
    };
    naming(file.place, [&] {
      if (holds_positions(file.text)) {
        visit_positions(file.text, visit, about_file);
      } else {
        read_pgn(prefixed_source(file.text),
                 {.game = [&](const PgnGame& entry) { visit(entry.game); },
                  .skipped = about_file,
                  .mended = about_file});
      }
    });
  }
}

// Keeps no opening, since they take many times the memory of their text.
void check_book_limits(const std::vector<BookFile>& files) {
  size_t openings = 0;
  size_t plies = 0;
  size_t notes = 0;
  const auto count = [&](const Game& game) {
    plies += game.moves().size();
    if (++openings > kMaxOpenings || plies > kMaxBookPlies) {
      throw InputError("it is past the limit of ", kMaxOpenings, " openings or ", kMaxBookPlies,
                       " plies");
    }
  };
  visit_openings(files, count, [&](const std::string& note) {
    if (++notes > kMaxBookFaults)
      throw InputError("it is past the limit of ", kMaxBookFaults, " faults; the last is ", note);
  });
}

}  // namespace

std::vector<Game> read_book(const fs::path& path, const Notify& notify) {
  const std::vector<BookFile> files = read_book_files(path);
  check_book_limits(files);

  std::vector<Game> openings;
  std::vector<std::string> notes;
  size_t note_count = 0;
  size_t finished = 0;
  visit_openings(
      files,
      [&](const Game& game) {
        if (game.ending() == Ending::None) {
          openings.push_back(game);
        } else {
          ++finished;
        }
      },
      [&](const std::string& note) {
        if (++note_count <= kMostNotes) notes.push_back(note);
      });
  if (note_count > kMostNotes)
    notes.push_back(concat(path.string(), ": and ", note_count - kMostNotes, " more faults"));
  if (finished > 0) {
    notes.push_back(
        concat(path.string(), ": skipped ", finished, " in which the game is already over"));
  }
  if (openings.empty()) {
    throw InputError(path.string(), ": holds no openings", notes.empty() ? "" : "; " + notes[0]);
  }
  std::ranges::for_each(notes, notify);
  return openings;
}

}  // namespace shahmat
