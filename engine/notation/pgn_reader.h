#pragma once

#include "base/files.h"
#include "base/text.h"
#include "engine/board/game.h"
#include "engine/notation/pgn_tags.h"

namespace shahmat {

// A game past one of these is skipped, as is one of more than kMaxGamePlies.
constexpr size_t kMaxPgnTags = 200;
constexpr int kMaxVariationDepth = 500;
// Of one game's text, and so of a line. Past it, the input is refused.
constexpr size_t kMaxPgnGameBytes = 16 << 20;

// A piece of a game's movetext, in the file's own bytes.
struct PgnToken {
  enum Kind : uint8_t { Word, Comment, Open, Close };
  Kind kind;
  std::string text;
};

struct PgnGame {
  Game game;  // the main line, up to any null move
  PgnTags tags{};
  std::optional<Result> result{};
  bool chess960 = false;
  std::vector<PgnToken> tokens{};
};

struct PgnVisitor {
  std::function<void(const PgnGame&)> game;
  // Is given the line and the reason, once for each game that is bad or of another variant.
  Notify skipped;
  // If set, the games that it turns down are passed over without playing their moves.
  std::function<bool(const PgnTags&)> wants{};
  // If set, is told of each game that is kept, but not as it was written.
  Notify mended{};
  // For annotated_tree(). Variations and comments are otherwise passed over.
  bool keeps_tokens = false;
};

// Reads text in UTF-8, UTF-16 or Latin-1, a game at a time. Throws InputError if the source
// fails, is not text, or is past the limit; the games before that have been visited.
void read_pgn(ByteSource source, const PgnVisitor& visitor);

std::vector<PgnGame> parse_pgn_games(std::string_view text, const Notify& skipped);
std::vector<Game> parse_pgn(std::string_view text, const Notify& skipped);

}  // namespace shahmat
