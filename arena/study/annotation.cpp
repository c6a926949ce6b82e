#include "arena/study/annotation.h"

#include <algorithm>

#include "base/error.h"
#include "base/output/output.h"
#include "base/threads.h"
#include "base/unpack/input_files.h"
#include "engine/notation/move_text.h"
#include "engine/notation/pgn.h"
#include "engine/notation/pgn_annotations.h"
#include "engine/play/review.h"

namespace shahmat {
namespace {

constexpr size_t kPliesOfABetterLine = 8;
// PGN's glyphs from 1 to this judge a move.
constexpr int kLastMoveGlyph = 6;
constexpr std::array<int, 4> kGlyphOfJudgement{0, 6, 2, 4};

// Not any PGN file, which may be the only copy of someone's games.
const OutputKind kAnnotatedOutput{"games that we have annotated", false, [](const fs::path& file) {
                                    return start_of(file).find("[Annotator \"Shahmat\"]") !=
                                           std::string::npos;
                                  }};

std::vector<MoveReview> review_game(const Game& game, const EvaluatorFactory& evaluators,
                                    int threads, const std::stop_token& stop,
                                    const std::function<void(size_t)>& reached) {
  std::vector<MoveReview> reviews(game.moves().size());
  SearchSignals signals;
  const std::stop_callback on_stop(stop, [&] { signals.stop = true; });
  std::atomic<size_t> next = 0;
  run_in_parallel(threads, signals.stop, [&](int /*thread*/) {
    for (size_t ply = next++; ply < reviews.size() && !signals.stop; ply = next++) {
      reached(ply);
      reviews[ply] = review_move(evaluators, game, ply, signals);
    }
  });
  return reviews;
}

// As lichess writes it: for White, of the position after the move. A mate on the board has none.
std::string evaluation_of(const Score& score, Color mover) {
  const int sign = mover == White ? 1 : -1;
  if (score.mate == 1) return "";
  if (score.mate == 0)
    return concat("[%eval ", with_decimals(sign * score.centipawns / 100.0, 2), ']');
  return concat("[%eval #", sign * (score.mate > 0 ? score.mate - 1 : score.mate), ']');
}

std::string without_evaluation(std::string comment) {
  if (const size_t start = comment.find("[%eval"); start != std::string::npos)
    comment.erase(start, std::min(comment.find(']', start), comment.size() - 1) + 1 - start);
  return join(split_words(comment));
}

void add_better_line(MoveTree& tree, size_t parent, const std::vector<Move>& line) {
  const auto begins_it = [&](size_t child) { return tree[child].move == line[0]; };
  if (std::ranges::any_of(tree[parent].children, begins_it)) return;
  for (size_t i = 0; i < std::min(line.size(), kPliesOfABetterLine) && !tree.is_full(); ++i)
    parent = tree.add(parent, line[i]);
}

void add_review(MoveTree& tree, size_t ply, const MoveReview& review) {
  const Position before = tree[ply].after;
  MoveTree::Notes& notes = tree.notes(ply + 1);
  std::string comment = without_evaluation(notes.comment);
  const bool is_marked = review.judgement != Judgement::None;
  if (is_marked) {
    std::string verdict = concat(name_of(review.judgement), ". ",
                                 to_san(before, review.best.stats.move), " was best.");
    verdict[0] = static_cast<char>(std::toupper(verdict[0]));
    if (comment.find(verdict) == std::string::npos) comment = trim(concat(verdict, ' ', comment));
    // An author's own mark stands.
    if (std::ranges::none_of(notes.glyphs,
                             [](int glyph) { return glyph > 0 && glyph <= kLastMoveGlyph; }))
      notes.glyphs.insert(notes.glyphs.begin(),
                          kGlyphOfJudgement[static_cast<size_t>(review.judgement)]);
  }
  notes.comment = trim(concat(evaluation_of(review.played.score, before.mover()), ' ', comment));
  if (is_marked) add_better_line(tree, ply, review.best.moves);
}

// The writer adds these by itself.
PgnTags own_tags(PgnTags tags) {
  std::erase_if(tags, [](const auto& tag) {
    const std::string name = lower_case(tag.first);
    return name == "result" || name == "setup" || name == "fen" || name == "variant";
  });
  return tags;
}

}  // namespace

AnnotationReport annotate(const fs::path& path, const std::optional<std::string>& out,
                          const EvaluatorFactory& evaluators, int threads,
                          const std::stop_token& stop, const Observer& observer) {
  if (path != "-" && !fs::exists(path)) throw InputError(path.string(), ": no such file");
  // It has no stop, since the games that have been reviewed are to be kept.
  Output output(out, kAnnotatedOutput, {&path, 1}, {});
  AnnotationReport report;
  const auto write = [&](const PgnGame& entry) {
    ++report.games;
    MoveTree tree = annotated_tree(entry);
    PgnTags tags = own_tags(entry.tags);
    const auto reviews = review_game(entry.game, evaluators, threads, stop, [&](size_t ply) {
      observer.progress(concat("game ", report.games, ", ply ", ply + 1, " of ", tree.end()));
    });
    if (stop.stop_requested()) {
      ++report.unfinished;
    } else {
      for (size_t ply = 0; ply < reviews.size(); ++ply) {
        add_review(tree, ply, reviews[ply]);
        ++report.judgements[static_cast<size_t>(reviews[ply].judgement)];
      }
      if (tag_value(tags, "Annotator").empty()) tags.emplace_back("Annotator", "Shahmat");
    }
    output.write(to_pgn(tree, std::move(tags), entry.result, entry.chess960));
  };
  const Notify skip = [&](const std::string& reason) {
    ++report.skipped;
    observer.note(reason);
  };
  const auto read = [&](const InputFile& file) {
    if (!file.was_named && !file.has_suffix(".pgn")) return;
    read_pgn(
        file.content,
        {.game = write,
         .skipped = [&](const std::string& text) { skip(concat(file.place, ": ", text)); },
         .mended = [&](const std::string& text) { observer.note(concat(file.place, ": ", text)); },
         .keeps_tokens = true});
  };
  visit_input_files(path, read, skip);
  if (report.games == 0) throw InputError(path.string(), ": holds no games");
  output.finish();
  return report;
}

}  // namespace shahmat
