#include "tests/support/outputs.h"

#include <cmath>
#include <fstream>

#include "engine/board/movegen.h"
#include "engine/notation/move_text.h"
#include "nn/file/network_file.h"
#include "rundir/heartbeat.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

std::vector<Leaf> evaluate_all(const EvaluatorFactory& evaluators, const std::vector<Game>& games) {
  std::vector<Leaf> leaves(games.size());
  std::vector<Leaf*> pointers;
  for (size_t i = 0; i < games.size(); ++i) {
    leaves[i].history = games[i].history();
    leaves[i].moves = legal_moves(games[i].position());
    pointers.push_back(&leaves[i]);
  }
  const auto evaluator = evaluators();
  const size_t size = evaluator->batch_size();
  for (size_t first = 0; first < games.size(); first += size)
    evaluator->submit(std::span(pointers).subspan(first, std::min(size, games.size() - first)));
  for (size_t first = 0; first < games.size(); first += size) evaluator->collect();
  return leaves;
}

}  // namespace

Outputs Outputs::of(const EvaluatorFactory& evaluators, int positions) {
  Outputs outputs;
  outputs.games.push_back(game_of("fen R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - -"));
  outputs.games.push_back(game_of("fen r3k2r/8/8/8/3Pp3/8/1p4p1/R3K2R b KQkq d3"));
  for (int seed = 2; seed < positions; ++seed)
    outputs.games.push_back(random_game(seed, seed * seed % 151));
  outputs.leaves = evaluate_all(evaluators, outputs.games);
  return outputs;
}

Outputs Outputs::in_lc0(const std::string& network) {
  // Maia has no such head, so it must give 0.
  Outputs outputs{{}, {}, /*has_moves_left=*/network.starts_with("maia")};
  std::ifstream file(data_path("lc0") / (network + ".expected.jsonl"));
  for (std::string line; std::getline(file, line);) {
    const Json expected = Json::parse(line);
    std::string position = concat("fen ", expected.at("fen").get<std::string>(), " moves");
    for (const Json& move : expected.at("moves")) position += ' ' + move.get<std::string>();
    const Game& game = outputs.games.emplace_back(game_of(position));
    Leaf& leaf = outputs.leaves.emplace_back();
    leaf.moves = legal_moves(game.position());
    leaf.wdl = {expected["wdl"][0], expected["wdl"][1], expected["wdl"][2]};
    for (size_t i = 0; i < leaf.moves.size(); ++i)
      leaf.priors[i] = expected["policy"].at(to_uci(leaf.moves[i], game.start().needs_chess960()));
  }
  for (size_t i = 0; i < outputs.games.size(); ++i)
    outputs.leaves[i].history = outputs.games[i].history();
  EXPECT_EQ(outputs.games.size(), 40);
  return outputs;
}

float Outputs::error_of(const EvaluatorFactory& evaluators) const {
  const std::vector<Leaf> seen = evaluate_all(evaluators, games);
  float largest = 0;
  const auto compare = [&](float a, float b) {
    largest = std::max(largest, std::isfinite(a - b) ? std::abs(a - b) : HUGE_VALF);
  };
  for (size_t i = 0; i < seen.size(); ++i) {
    compare(seen[i].wdl.win, leaves[i].wdl.win);
    compare(seen[i].wdl.draw, leaves[i].wdl.draw);
    compare(seen[i].wdl.loss, leaves[i].wdl.loss);
    if (has_moves_left) compare(seen[i].moves_left / 100, leaves[i].moves_left / 100);
    for (size_t move = 0; move < seen[i].moves.size(); ++move)
      compare(seen[i].priors[move], leaves[i].priors[move]);
  }
  std::cout << "largest error " << largest << '\n';
  return largest;
}

Network outside_network(const std::string& name) {
  return read_network(data_path("lc0") / (name + ".pb.gz"));
}

}  // namespace shahmat
