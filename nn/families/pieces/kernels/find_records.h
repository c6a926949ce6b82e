#pragma once

#include <new>

#include "nn/families/pieces/tokens.h"
#include "nn/families/sparse/inputs/extractor.h"
#include "nn/families/sparse/inputs/move_classifier.h"
#include "nn/kernels/threads.h"

namespace shahmat::pieces::kernels {

// For each position, by a team: what encode() does, from the same source. One member surveys the
// position, and then each takes some of its moves.
struct FindRecords {
  // Most of the work is that one member's, so a warp does it for several positions at once.
  static constexpr uint32_t kTeamSize = 8;

  // All that is found of a position before its moves are looked at.
  struct Findings {
    SHAHMAT_DEVICE Findings(const Position& given, size_t moves, PositionRecord& record)
        : position(given),
          extractor(position, features, owners.data()),
          survey(extractor.extract()),
          classifier(position, survey, features),
          tokens(position, survey.attacks, record) {
      classifier.prepare(moves);
      tokens.sort_facts(features, owners);
    }

    Position position;
    sparse::FeatureRows features;
    std::array<uint8_t, sparse::kMaxInputs> owners;
    sparse::Extractor<true> extractor;
    const sparse::Survey& survey;
    sparse::MoveClassifier classifier;
    Tokens tokens;
  };

  // Shared memory, in which no constructor may run by itself.
  struct Scratch {
    PositionRecord record;
    alignas(Findings) std::byte findings[sizeof(Findings)];
  };

  const Position* positions;
  const Move* moves;
  const uint32_t* move_starts;
  PositionRecord* position_records;
  MoveRecord* move_records;

  template <typename Team>
  SHAHMAT_DEVICE void operator()(uint32_t index, const Team& team, Scratch& scratch) const {
    const uint32_t first = move_starts[index];
    const uint32_t count = move_starts[index + 1] - first;
    if (count == 0) return;  // padding
    const auto in_turns = [&](size_t items, const auto& work) {
      for (uint32_t item = team.member(); item < items; item += Team::kSize) work(item);
      team.sync();
    };
    PositionRecord& record = scratch.record;
    constexpr size_t kWords = sizeof(PositionRecord) / sizeof(Word);
    in_turns(kWords, [&](uint32_t i) { words_of(record)[i] = {}; });
    in_turns(1,
             [&](uint32_t) { new (scratch.findings) Findings(positions[index], count, record); });
    auto& found = *reinterpret_cast<Findings*>(scratch.findings);
    sparse::FeatureRows& features = found.features;

    in_turns(count, [&](uint32_t i) {
      const Move move = moves[first + i];
      MoveRecord own;
      Bitboard attacks = 0;
      found.classifier.classify({&move, 1},
                                {&own.sparse, features.outputs.end() - count + i, &attacks});
      found.tokens.link(move, attacks, own);
      move_records[first + i] = own;
    });
    in_turns(features.inputs.size(),
             [&](uint32_t i) { record.sparse.inputs[i] = features.inputs[i]; });
    in_turns(features.outputs.size(),
             [&](uint32_t i) { record.sparse.outputs[i] = features.outputs[i]; });
    in_turns(1, [&](uint32_t) {
      record.sparse.input_count = features.inputs.size();
      record.sparse.output_count = features.outputs.size();
    });
    in_turns(kWords,
             [&](uint32_t i) { words_of(position_records[index])[i] = words_of(record)[i]; });
  }

 private:
  struct [[gnu::may_alias]] Word {
    uint32_t bits;
  };

  SHAHMAT_DEVICE static Word* words_of(PositionRecord& record) {
    return reinterpret_cast<Word*>(&record);
  }
};

}  // namespace shahmat::pieces::kernels
