#include <ATen/ATen.h>

#include "engine/board/movegen.h"
#include "nn/families/pieces/torch/found_records.h"
#include "nn/probe/probe.h"
#include "tests/nn/networks.h"
#include "tests/support/support.h"
#include "training/step/training_check.h"

namespace shahmat {
namespace {

TEST(GpuOperators, FindTheRecordsThatTheHostEncodes) {
  std::vector<Game> games{game_of("fen R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - -"),
                          game_of("fen r3k2r/8/8/8/3Pp3/8/1p4p1/R3K2R b KQkq d3")};
  for (int seed = 0; seed < 300; ++seed) games.push_back(random_game(seed, seed % 150));
  InputBatch boards(pieces::board_encoder()), records(pieces::encoder());
  for (const Game& game : games) {
    for (InputBatch* batch : {&boards, &records})
      batch->add(game.history(), legal_moves(game.position()));
  }
  const InputTensors found = pieces::with_records(InputTensors::of(boards, at::kCPU));
  const InputTensors expected = InputTensors::of(records, at::kCPU);
  EXPECT_TRUE(found.positions.equal(expected.positions));
  EXPECT_TRUE(found.moves.equal(expected.moves));
  EXPECT_EQ(boards.encoder->clock_step, records.encoder->clock_step);
}

// Autograd on stock operators is the referee, for each tensor by itself.
TEST(GpuOperators, GiveTheGradientOfStockOperators) {
  const Architecture three_heads(pieces_family(),
                                 {{"width", 48}, {"layers", 2}, {"sparse_width", 64}});
  for (const Architecture& shape : {kUsualSparse, three_heads}) {
    const auto gradient_by = [&](Operators operators) {
      return gradient_of(trainers_on({}), probe_network(shape), {.operators = operators}, 40);
    };
    const TensorValues expected = gradient_by(Operators::Stock);
    const TensorValues seen = gradient_by(Operators::ForAGpu);
    const Layout layout = tensor_layout(shape);
    for (size_t i = 0; i < layout.size(); ++i) {
      if (!layout[i].is_learned()) continue;
      EXPECT_THAT(expected[i], testing::Contains(testing::Ne(0))) << layout[i].name;
      EXPECT_LT(relative_error({seen[i]}, {expected[i]}), 1e-3) << layout[i].name;
    }
  }
}

}  // namespace
}  // namespace shahmat
