#include "engine/uci/search_report.h"

#include <cmath>
#include <ranges>

#include "base/text.h"
#include "engine/notation/move_text.h"

namespace shahmat {
namespace {

std::string score_text(const Score& score, bool with_wdl) {
  std::string text =
      score.mate != 0 ? concat("mate ", score.mate) : concat("cp ", score.centipawns);
  if (!with_wdl) return text;
  const long win = std::lround(1000 * score.wdl.win);
  const long loss = std::min(1000 - win, std::lround(1000 * score.wdl.loss));
  return concat(text, " wdl ", win, ' ', 1000 - win - loss, ' ', loss);
}

std::string progress_text(const Analysis& analysis) {
  const double rate = static_cast<double>(analysis.nodes) / std::max(analysis.seconds, 1e-6);
  return concat(" nodes ", analysis.nodes, " nps ", std::llround(rate), " hashfull ",
                std::lround(1000 * analysis.memory_share), " tbhits ", analysis.tablebase_hits,
                " time ", std::llround(analysis.seconds * 1000));
}

std::string variation_line(const Analysis& analysis, size_t index, const UciOptions& options) {
  const Line& line = analysis.lines[index];
  std::string text = concat("info depth ", line.depth, " seldepth ",
                            std::max(analysis.deepest, line.depth), " multipv ", index + 1);
  if (line.is_searched()) text += " score " + score_text(line.score, options.show_wdl);
  text += progress_text(analysis) + " pv";
  for (const Move move : line.moves) text += ' ' + to_uci(move, options.chess960);
  return text;
}

std::string counts_text(std::string_view name, uint32_t visits, float prior) {
  return concat("info string ", name, " N: ", visits, " (P: ", with_decimals(100 * prior, 2), "%)");
}

std::string value_text(Wdl wdl) {
  return concat(" (Q: ", with_decimals(wdl.value(), 5), ") (D: ", with_decimals(wdl.draw, 3), ')');
}

// The best move comes last, and a line for the root closes the list.
void add_move_stats(std::vector<std::string>& lines, const Analysis& analysis, bool chess960) {
  for (const Line& line : analysis.lines | std::views::reverse) {
    std::string text =
        counts_text(to_uci(line.stats.move, chess960), line.stats.visits, line.network_prior);
    if (line.is_searched()) text += value_text(line.score.wdl);
    text += concat(" (U: ", with_decimals(line.exploration, 5), ')');
    if (line.is_searched())
      text += concat(" (S: ", with_decimals(line.score.wdl.value() + line.exploration, 5), ')');
    lines.push_back(std::move(text));
  }
  lines.push_back(counts_text("node", analysis.root_visits, 1) + value_text(analysis.root_value));
}

}  // namespace

std::string info_lines(const Analysis& analysis, const UciOptions& options) {
  std::vector<std::string> lines;
  // With no move searched, there is still the network's score of the position. A level's move is
  // drawn by chance, and a client would take that score for the move's.
  if (analysis.root_visits == 1 && !analysis.best().is_searched() && !options.limit_strength)
    lines.push_back("info depth 0 score " + score_text(analysis.best().score, options.show_wdl));
  const size_t most = std::min<size_t>(options.variations, analysis.lines.size());
  for (size_t index = 0; index < most && !analysis.lines[index].moves.empty(); ++index)
    lines.push_back(variation_line(analysis, index, options));
  if (options.show_move_stats) add_move_stats(lines, analysis, options.chess960);
  return join(std::vector<std::string_view>(lines.begin(), lines.end()), "\n");
}

std::string bestmove_line(const Analysis& analysis, Game game, const UciOptions& options) {
  const std::vector<Move>& moves = analysis.best().moves;
  std::string text = "bestmove " + to_uci(moves[0], options.chess960);
  if (!options.ponder || moves.size() < 2) return text;
  game.play(moves[0]);
  game.play(moves[1]);
  if (game.ending() == Ending::None) text += " ponder " + to_uci(moves[1], options.chess960);
  return text;
}

}  // namespace shahmat
