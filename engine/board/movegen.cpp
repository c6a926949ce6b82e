#include "engine/board/movegen.h"

#include <algorithm>
#include <span>

#include "base/error.h"

namespace shahmat {
namespace {

// The generator hands whole sets of destinations to a sink, which lists or only counts them.
struct Lister {
  Move* next;

  void from_square(Square from, Bitboard targets, int kind) {
    for (const Square to : Squares{targets}) *next++ = Move(from, to, kind);
  }
  void pawn_steps(Bitboard targets, int step) {
    for (const Square to : Squares{targets}) *next++ = Move(to - step, to, Pawn);
  }
  void promotions(Bitboard targets, int step) {
    for (const Square to : Squares{targets}) {
      for (const PieceType type : {Queen, Rook, Bishop, Knight}) {
        *next++ = Move(to - step, to, Move::promotion_to(type));
      }
    }
  }
};

struct Counter {
  int total = 0;

  void from_square(Square /*from*/, Bitboard targets, int /*kind*/) { total += count(targets); }
  void pawn_steps(Bitboard targets, int /*step*/) { total += count(targets); }
  void promotions(Bitboard targets, int /*step*/) { total += 4 * count(targets); }
};

struct ListerTo {
  Lister lister;
  Bitboard wanted;

  void from_square(Square from, Bitboard targets, int kind) {
    lister.from_square(from, targets & wanted, kind);
  }
  void pawn_steps(Bitboard targets, int step) { lister.pawn_steps(targets & wanted, step); }
  void promotions(Bitboard targets, int step) { lister.promotions(targets & wanted, step); }
};

template <Color Us, typename Sink>
class Generator {
 public:
  Generator(const Position& position, Sink& sink)
      : position_(position),
        sink_(sink),
        ours_(position.pieces(Us)),
        theirs_(position.pieces(~Us)),
        occupied_(ours_ | theirs_),
        king_(position.king(Us)) {}

  void generate() {
    find_checks_and_pins();
    king_moves();
    if (several(checkers_)) return;
    find_targets();
    pawn_moves();
    piece_moves<Knight>();
    piece_moves<Bishop>();
    piece_moves<Rook>();
    piece_moves<Queen>();
  }

  void generate_for(PieceType type) {
    find_checks_and_pins();
    if (type == King) king_moves();
    if (several(checkers_)) return;
    find_targets();
    if (type == Pawn) pawn_moves();
    if (type == Knight) piece_moves<Knight>();
    if (type == Bishop) piece_moves<Bishop>();
    if (type == Rook) piece_moves<Rook>();
    if (type == Queen) piece_moves<Queen>();
  }

 private:
  void find_targets() {
    targets_ = checkers_ == 0 ? ~ours_ : checkers_ | between(king_, lowest(checkers_));
  }

  void find_checks_and_pins() {
    checkers_ = theirs_ & ((knight_attacks(king_) & position_.pieces(Knight)) |
                           (pawn_attacks(Us, bit(king_)) & position_.pieces(Pawn)));
    const Bitboard snipers = theirs_ & ((diagonals(king_) & position_.diagonal_sliders()) |
                                        (straights(king_) & position_.straight_sliders()));
    for (const Square sniper : Squares{snipers}) {
      const Bitboard blockers = between(king_, sniper) & occupied_;
      checkers_ |= blockers == 0 ? bit(sniper) : 0;
      pinned_ |= several(blockers) ? 0 : blockers & ours_;
    }
  }

  // What the enemy attacks, seen through our king.
  Bitboard danger() const {
    const Bitboard occupied = occupied_ ^ bit(king_);
    Bitboard attacked =
        pawn_attacks(~Us, position_.pieces(~Us, Pawn)) | king_attacks(position_.king(~Us));
    for (const Square from : Squares{position_.pieces(~Us, Knight)})
      attacked |= knight_attacks(from);
    for (const Square from : Squares{theirs_ & position_.diagonal_sliders()}) {
      attacked |= bishop_attacks(from, occupied);
    }
    for (const Square from : Squares{theirs_ & position_.straight_sliders()}) {
      attacked |= rook_attacks(from, occupied);
    }
    return attacked;
  }

  void king_moves() {
    const Bitboard steps = king_attacks(king_) & ~ours_;
    const Bitboard rooks = checkers_ == 0 ? position_.castling_rooks() & ours_ : 0;
    // Only in Chess960 can a king with no free neighbour castle, with the rook beside it.
    if ((steps | (rooks & king_attacks(king_))) == 0) return;
    const Bitboard attacked = danger();
    sink_.from_square(king_, steps & ~attacked, King);

    for (const Square rook : Squares{rooks}) {
      const Move move(king_, rook, Move::kCastling);
      const Bitboard king_path = between(king_, move.castled_king()) | bit(move.castled_king());
      const Bitboard rook_path = between(rook, move.castled_rook()) | bit(move.castled_rook());
      const Bitboard others = occupied_ ^ bit(king_) ^ bit(rook);
      // A pinned rook is shielding the king's destination along the back rank.
      if ((((king_path | rook_path) & others) | (king_path & attacked) | (pinned_ & bit(rook))) ==
          0) {
        sink_.from_square(king_, bit(rook), Move::kCastling);
      }
    }
  }

  void pawn_moves() {
    constexpr int kUp = pawn_step(Us);
    constexpr Bitboard kLastRank = rank_mask(own_rank(Us, 7));
    const Bitboard pawns = position_.pieces(Us, Pawn);
    const Bitboard free = pawns & ~pinned_;
    const Bitboard pushers = free | (pawns & (kFileA << file_of(king_)));
    const Bitboard stepped = shifted(pushers, kUp) & ~occupied_;
    const Bitboard jumped = shifted(stepped & rank_mask(own_rank(Us, 2)), kUp) & ~occupied_;

    Bitboard west = pawn_attacks_west(Us, free);
    Bitboard east = pawn_attacks_east(Us, free);
    for (const Square from : Squares{pawns & pinned_}) {
      west |= pawn_attacks_west(Us, bit(from)) & line_through(king_, from);
      east |= pawn_attacks_east(Us, bit(from)) & line_through(king_, from);
    }
    west &= theirs_ & targets_;
    east &= theirs_ & targets_;
    const Bitboard ahead = stepped & targets_;

    sink_.pawn_steps(ahead & ~kLastRank, kUp);
    sink_.pawn_steps(jumped & targets_, 2 * kUp);
    sink_.pawn_steps(west & ~kLastRank, kUp - 1);
    sink_.pawn_steps(east & ~kLastRank, kUp + 1);
    if (((ahead | west | east) & kLastRank) != 0) {
      sink_.promotions(ahead & kLastRank, kUp);
      sink_.promotions(west & kLastRank, kUp - 1);
      sink_.promotions(east & kLastRank, kUp + 1);
    }
    for (const Square from : Squares{position_.en_passant_capturers()}) {
      sink_.from_square(from, bit(position_.en_passant()), Move::kEnPassant);
    }
  }

  template <PieceType Type>
  void piece_moves() {
    const Bitboard pieces = position_.pieces(Us, Type);
    for (const Square from : Squares{pieces & ~pinned_}) {
      sink_.from_square(from, attacks_of<Type>(from, occupied_) & targets_, Type);
    }
    if constexpr (Type != Knight) {
      for (const Square from : Squares{pieces & pinned_}) {
        const Bitboard allowed = targets_ & line_through(king_, from);
        sink_.from_square(from, attacks_of<Type>(from, occupied_) & allowed, Type);
      }
    }
  }

  const Position& position_;
  Sink& sink_;
  Bitboard ours_, theirs_, occupied_;
  Square king_;
  Bitboard checkers_ = 0, pinned_ = 0, targets_ = 0;
};

template <typename Sink>
Sink generate(const Position& position, Sink sink) {
  if (position.mover() == White) {
    Generator<White, Sink>(position, sink).generate();
  } else {
    Generator<Black, Sink>(position, sink).generate();
  }
  return sink;
}

template <Color Us>
[[gnu::flatten]] uint64_t count_replies(const Position& position) {
  MoveList moves;
  Lister lister{moves.data()};
  Generator<Us, Lister>(position, lister).generate();
  Counter counter;
  for (const Move move : std::span(moves.data(), lister.next)) {
    Position next = position;
    next.play(move);
    Generator<~Us, Counter>(next, counter).generate();
  }
  return counter.total;
}

}  // namespace

[[gnu::flatten]] void generate_legal_moves(const Position& position, MoveList& moves) {
  moves.resize(generate(position, Lister{moves.data()}).next - moves.data());
}

MoveList legal_moves(const Position& position) {
  MoveList moves;
  generate_legal_moves(position, moves);
  return moves;
}

[[gnu::flatten]] int count_legal_moves(const Position& position) {
  return generate(position, Counter{}).total;
}

[[gnu::flatten]] MoveList legal_moves_to(const Position& position, PieceType type, Square to) {
  MoveList moves;
  ListerTo sink{{moves.data()}, bit(to)};
  if (position.mover() == White) {
    Generator<White, ListerTo>(position, sink).generate_for(type);
  } else {
    Generator<Black, ListerTo>(position, sink).generate_for(type);
  }
  moves.resize(sink.lister.next - moves.data());
  return moves;
}

uint64_t perft(const Position& position, int depth) {
  if (depth <= 1) return depth == 1 ? count_legal_moves(position) : 1;
  if (depth == 2)
    return position.mover() == White ? count_replies<White>(position)
                                     : count_replies<Black>(position);
  uint64_t total = 0;
  for (const Move move : legal_moves(position)) total += perft(position.after(move), depth - 1);
  return total;
}

void check_perft_depth(int depth) {
  if (depth < 1 || depth > 15) throw InputError("the depth of perft must be from 1 to 15");
}

std::vector<std::pair<Move, uint64_t>> perft_by_move(const Position& position, int depth) {
  check_perft_depth(depth);
  std::vector<std::pair<Move, uint64_t>> counts;
  for (const Move move : legal_moves(position))
    counts.emplace_back(move, perft(position.after(move), depth - 1));
  std::ranges::sort(counts);
  return counts;
}

}  // namespace shahmat
