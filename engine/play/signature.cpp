#include "engine/play/signature.h"

#include "engine/notation/fen.h"
#include "engine/play/thinker.h"
#include "engine/search/gumbel_root.h"
#include "engine/search/hash_evaluator.h"
#include "engine/search/puct_root.h"

namespace shahmat {
namespace {

constexpr uint64_t kSignatureRange = 1000000000;
constexpr int kSignatureSimulations = 200, kSignaturePlies = 40;

uint64_t signature_of(const MoveStats& stats) {
  return derive_seed(stats.move.bits(), stats.visits);
}

// The memory is small, so that recycling has its say too.
uint64_t play_signature(const SearchOptions& search, size_t batch_size) {
  Thinker thinker(hash_evaluators(batch_size), {.bytes = 2 << 20, .search = search});
  uint64_t sum = 0;
  for (const std::string_view fen : kBenchPositions) {
    for (const Line& line : thinker.think(Game(parse_fen(fen)).history(), {.nodes = 20000}).lines)
      sum += signature_of(line.stats);
  }
  return sum % kSignatureRange;
}

uint64_t selfplay_signature(RootPolicy&& policy) {
  Search search({.any_repeat_draws = true}, Search::bytes_for(kSignatureSimulations));
  HashEvaluator evaluator;
  Random random(1);
  uint64_t sum = 0;
  for (const std::string_view fen : kBenchPositions) {
    Game game(parse_fen(fen));
    for (int ply = 0; ply < kSignaturePlies && game.ending() == Ending::None; ++ply) {
      const Decision decision = search_and_decide(policy, search, game.history(), ply, random,
                                                  [&](Leaf& leaf) { evaluator.evaluate(leaf); });
      // The target only in sixteenths, since its last bits are the C library's.
      for (size_t i = 0; i < decision.moves.size(); ++i)
        sum += derive_seed(signature_of(decision.moves[i]), std::lround(16 * decision.target[i]));
      game.play(decision.played);
    }
  }
  return sum % kSignatureRange;
}

}  // namespace

Signatures search_signatures() {
  return {play_signature(SearchOptions::adaptive(), 1),
          (play_signature({}, 1) + play_signature({}, 16)) % kSignatureRange,
          selfplay_signature(GumbelRoot({}, kSignatureSimulations)),
          selfplay_signature(PuctRoot({}, kSignatureSimulations))};
}

}  // namespace shahmat
