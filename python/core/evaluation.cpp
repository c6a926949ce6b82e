#include "base/error.h"
#include "engine/board/movegen.h"
#include "engine/notation/move_text.h"
#include "engine/play/many_searches.h"
#include "nn/host/compute_choice.h"
#include "python/core/arrays.h"
#include "python/core/bindings.h"

namespace shahmat::python {
namespace {

using Boards = std::vector<Board>;

std::array<float, 3> chances_of(const Wdl& wdl) { return {wdl.win, wdl.draw, wdl.loss}; }

// A network that is ready for any number of threads.
class Evaluators {
 public:
  Evaluators(const Network& network, const std::string& device, const std::string& precision,
             const Job& job) {
    const Compute compute = choose_compute(device, precision, [](const std::string&) {});
    factory_ =
        compute.precision == Precision::Fp32 && !compute.shares_batches(network.shape)
            ? exact_evaluators(network)
            : NetworkHost(compute, engine_batch_size(compute), 1, job.observer.note).load(network);
  }
  Evaluators(const Evaluators&) = delete;
  Evaluators& operator=(const Evaluators&) = delete;
  // A lane's thread may need the GIL in order to end.
  ~Evaluators() {
    const nb::gil_scoped_release released;
    factory_ = nullptr;
  }

  nb::list evaluate(const Boards& boards) const {
    const std::vector<Leaf> leaves = evaluated(boards);
    nb::list results;
    for (size_t i = 0; i < boards.size(); ++i) {
      nb::dict policy;
      for (size_t j = 0; j < leaves[i].moves.size(); ++j)
        policy[to_uci(leaves[i].moves[j], boards[i].chess960).c_str()] = leaves[i].priors[j];
      results.append(nb::make_tuple(chances_of(leaves[i].wdl), policy, leaves[i].moves_left));
    }
    return results;
  }

  nb::list search(const Boards& boards, std::optional<uint64_t> nodes,
                  std::optional<double> seconds, size_t lines, int threads, const Job& job) const {
    std::vector<History> positions;
    for (const Board& board : boards) {
      if (legal_moves(board.game.position()).empty())
        throw InputError("there is no move to search for in ",
                         to_game_line(board.game, board.chess960));
      positions.push_back(board.game.history());
    }
    ManySearches options{.variations = lines, .threads = threads};
    options.limits.nodes = nodes.value_or(options.limits.nodes);
    options.limits.seconds = seconds.value_or(options.limits.seconds);
    const std::vector<Analysis> all = [&] {
      const nb::gil_scoped_release released;
      return search_each(positions, factory_, options, job.stop.get_token());
    }();
    nb::list results;
    for (size_t i = 0; i < all.size(); ++i) {
      nb::list moves;
      for (const Line& line : all[i].lines) moves.append(fields_of(line, boards[i].chess960));
      results.append(nb::make_tuple(moves, all[i].nodes, all[i].depth, all[i].seconds));
    }
    return results;
  }

 private:
  static nb::tuple fields_of(const Line& line, bool chess960) {
    std::vector<std::string> moves;
    moves.reserve(line.moves.size());
    for (const Move move : line.moves) moves.push_back(to_uci(move, chess960));
    return nb::make_tuple(to_uci(line.stats.move, chess960), line.stats.visits, line.network_prior,
                          chances_of(line.score.wdl), line.score.centipawns, line.score.mate,
                          moves);
  }

  std::vector<Leaf> evaluated(const Boards& boards) const {
    const nb::gil_scoped_release released;
    std::vector<Leaf> leaves(boards.size());
    std::vector<Leaf*> wanted;
    for (size_t i = 0; i < boards.size(); ++i) {
      leaves[i].history = boards[i].game.history();
      leaves[i].moves = legal_moves(leaves[i].position());
      if (!leaves[i].moves.empty()) {
        wanted.push_back(&leaves[i]);
      } else if (leaves[i].position().in_check()) {
        leaves[i].wdl = {0, 0, 1};
      }
    }
    if (wanted.empty()) return leaves;
    const auto evaluator = factory_();
    evaluator->submit(wanted);
    evaluator->collect();
    if (!std::ranges::all_of(wanted, &Leaf::is_finite))
      throw Error("the network's output is not finite");
    return leaves;
  }

  EvaluatorFactory factory_;
};

nb::dict encode(const Boards& boards, std::string_view encoder) {
  InputBatch inputs(encoder_named(encoder));
  for (const Board& board : boards)
    inputs.add(board.game.history(), legal_moves(board.game.position()));
  return PaddedBatch(std::move(inputs)).into_arrays();
}

}  // namespace

void bind_evaluation(nb::module_& module) {
  nb::class_<Evaluators>(module, "Evaluators")
      .def(nb::init<const Network&, const std::string&, const std::string&, const Job&>(),
           WithoutGil())
      .def("evaluate", &Evaluators::evaluate)
      .def("search", &Evaluators::search, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
           nb::arg(), nb::arg());
  module.def("encode", encode);
}

}  // namespace shahmat::python
