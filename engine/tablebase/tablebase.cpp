#include "engine/tablebase/tablebase.h"

#ifdef SHAHMAT_LINKS_FATHOM
#include <tbprobe.h>
#else
#include <dlfcn.h>
#endif

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "base/files.h"
#include "engine/board/movegen.h"

namespace shahmat {
namespace {

// As Fathom's: a Windows path has a colon of its own.
constexpr char kFolderSeparator = fs::path::preferred_separator == '/' ? ':' : ';';

// The part of Fathom's interface, version 1, that is used. Both probes begin with the white and
// black pieces, then the kings, queens, rooks, bishops, knights and pawns.
struct Fathom {
  using B = uint64_t;
  static constexpr unsigned kFailed = 0xFFFFFFFF;
  static constexpr size_t kMostResults = 193;

  bool (*init)(const char* folders) = nullptr;
  unsigned (*probe_value)(B, B, B, B, B, B, B, B, unsigned en_passant, bool white) = nullptr;
  unsigned (*probe_root)(B, B, B, B, B, B, B, B, unsigned clock, unsigned en_passant, bool white,
                         unsigned* results) = nullptr;
  const unsigned* most_pieces = nullptr;
  std::mutex mutex;  // Debian builds it with no locks of its own

  Fathom() {
#ifdef SHAHMAT_LINKS_FATHOM
    init = tb_init;
    probe_value = tb_probe_wdl_impl;
    probe_root = tb_probe_root_impl;
    most_pieces = &TB_LARGEST;
#else
    void* library = dlopen("libfathom.so.1", RTLD_NOW);
    if (library == nullptr) return;
    init = reinterpret_cast<decltype(init)>(dlsym(library, "tb_init"));
    probe_value = reinterpret_cast<decltype(probe_value)>(dlsym(library, "tb_probe_wdl_impl"));
    probe_root = reinterpret_cast<decltype(probe_root)>(dlsym(library, "tb_probe_root_impl"));
    most_pieces = static_cast<const unsigned*>(dlsym(library, "TB_LARGEST"));
#endif
  }

  bool is_loaded() const {
    return init != nullptr && probe_value != nullptr && probe_root != nullptr &&
           most_pieces != nullptr;
  }

  template <typename Probe, typename... Rest>
  unsigned ask(Probe probe, const Position& position, Rest... rest) {
    const std::scoped_lock lock(mutex);
    return probe(position.pieces(White), position.pieces(Black), position.pieces(King),
                 position.pieces(Queen), position.pieces(Rook), position.pieces(Bishop),
                 position.pieces(Knight), position.pieces(Pawn), rest...);
  }
};

Fathom& fathom() {
  static Fathom library;
  return library;
}

// Fathom would pass over a table that is cut short, and say so on standard output. A whole one has
// blocks of 64 bytes, and a checksum of 16.
void check_folder(std::string_view name) {
  const fs::path folder = path_of(name);
  std::error_code ignored;
  if (!fs::is_directory(folder, ignored))
    throw InputError("there is no folder ", in_quotes(name), " of Syzygy tables");
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const fs::path& file = entry.path();
    if ((file.extension() == ".rtbw" || file.extension() == ".rtbz") &&
        file.filename().native()[0] == 'K' && size_or_zero(file) % 64 != 16)
      throw InputError("the Syzygy table ", file.string(),
                       " is cut short: fetch it again, or delete it");
  }
}

unsigned en_passant_of(const Position& position) {
  return position.en_passant_capturers() == 0 ? 0 : position.en_passant();
}

// A result runs from 0 for a loss to 4 for a win; 1 and 3 are drawn by the fifty-move rule.
int value_of(unsigned result) { return (static_cast<int>(result & 15) - 2) / 2; }

bool is_result_for(unsigned result, Move move) {
  constexpr std::array kPromotions{NoPiece, Queen, Rook, Bishop, Knight};
  return static_cast<Square>(result >> 10 & 63) == move.from() &&
         static_cast<Square>(result >> 4 & 63) == move.to() &&
         kPromotions.at(result >> 16 & 7) == move.promotion();
}

bool can_repeat_for_a_draw(std::vector<Position> line) {
  const Position position = line.back();
  line.emplace_back();
  return std::ranges::any_of(legal_moves(position), [&](Move move) {
    (line.back() = position).play(move);
    return count_repetitions(line) >= 2;
  });
}

}  // namespace

std::string Tablebase::why_unavailable() {
  return fathom().is_loaded()
             ? ""
             : "Syzygy tables need the Fathom library, libfathom.so.1 (apt install libfathom-dev)";
}

Tablebase::Tablebase(const std::string& folders) {
  if (const std::string reason = why_unavailable(); !reason.empty()) throw InputError(reason);
  for (const std::string_view folder : split(folders, kFolderSeparator)) {
    if (!folder.empty()) check_folder(folder);
  }
  const std::scoped_lock lock(fathom().mutex);
  most_pieces_ = fathom().init(folders.c_str()) ? static_cast<int>(*fathom().most_pieces) : 0;
  if (most_pieces_ == 0) throw InputError("there are no Syzygy tables in ", in_quotes(folders));
}

std::optional<int> Tablebase::value(const Position& position) const {
  if (!covers(position)) return std::nullopt;
  const unsigned result = fathom().ask(fathom().probe_value, position, en_passant_of(position),
                                       position.mover() == White);
  if (result == Fathom::kFailed) return std::nullopt;
  return value_of(result);
}

std::vector<Tablebase::RootMove> Tablebase::root_moves(History history) const {
  const Position& position = history.back();
  if (!covers(position)) return {};
  std::array<unsigned, Fathom::kMostResults> results;
  results.fill(Fathom::kFailed);
  if (fathom().ask(fathom().probe_root, position, position.halfmove_clock(),
                   en_passant_of(position), position.mover() == White,
                   results.data()) == Fathom::kFailed) {
    return {};
  }
  const std::span given(results.begin(), std::ranges::find(results, Fathom::kFailed));

  std::vector<RootMove> moves;
  std::vector<Position> line(history.begin(), history.end());
  line.emplace_back();
  for (const Move move : legal_moves(position)) {
    const auto result =
        std::ranges::find_if(given, [&](unsigned entry) { return is_result_for(entry, move); });
    if (result == given.end()) return {};
    // The tables know nothing of the game so far, which may let the move or its reply end it.
    (line.back() = position).play(move);
    line.back().set_repetitions(count_repetitions(line));
    const Ending ending = ending_of(line.back(), count_legal_moves(line.back()) > 0);
    if (ending != Ending::None) {
      moves.push_back({move, ending == Ending::Checkmate ? 1 : 0, 0});
    } else if (value_of(*result) > 0 && can_repeat_for_a_draw(line)) {
      moves.push_back({move, 0, 0});
    } else {
      moves.push_back({move, value_of(*result), static_cast<int>(*result >> 20)});
    }
  }
  return moves;
}

}  // namespace shahmat
