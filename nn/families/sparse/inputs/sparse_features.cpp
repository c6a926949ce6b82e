#include "nn/families/sparse/inputs/sparse_features.h"

#include "nn/families/sparse/inputs/extractor.h"
#include "nn/families/sparse/inputs/move_classifier.h"

namespace shahmat::sparse {
namespace {

[[gnu::flatten]] void add_moves(const Position& position, const Survey& survey,
                                std::span<const Move> moves, Features& features,
                                Groundwork::MoveAttacks& attacks_after) {
  MoveClassifier classifier(position, survey, features);
  classifier.prepare(moves.size());
  features.moves.resize(moves.size());
  classifier.classify(
      moves, {features.moves.data(), features.outputs.end() - moves.size(), attacks_after.data()});
}

}  // namespace

[[gnu::flatten]] void extract_features(const Position& position, std::span<const Move> moves,
                                       Features& features) {
  Groundwork::MoveAttacks unused;
  add_moves(position, Extractor<false>(position, features).extract(), moves, features, unused);
}

[[gnu::flatten]] void extract_features(const Position& position, std::span<const Move> moves,
                                       Features& features, Groundwork& groundwork) {
  Extractor<true> extractor(position, features, groundwork.owners.data());
  const Survey& survey = extractor.extract();
  add_moves(position, survey, moves, features, groundwork.attacks_after);
  groundwork.attacks = survey.attacks;
}

}  // namespace shahmat::sparse
