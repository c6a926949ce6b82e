#pragma once

#include "nn/families/sparse/inputs/sparse_survey.h"

namespace shahmat::sparse {

// For a move's destination. The mover is one of its defenders, so the pawn's case gives way to
// the question whether there is a second.
constexpr uint8_t destination_status_of(unsigned code) {
  const unsigned twice = (code & kTwice) / kTwice;
  const unsigned defence = (code & 7) == 0 ? 0 : 1 + twice + ((code & 7) == 1 ? twice : 0);
  return static_cast<uint8_t>((status_of(code) & ~3U) + defence);
}

// The parts of a square's code in Survey::holds.
constexpr int own_attacker(int hold) { return hold & 7; }
constexpr int own_twice(int hold) { return hold >> 3 & 1; }
constexpr int enemy_attacker(int hold) { return hold >> 4 & 7; }

// A number of squares in eight steps, which are finer where it is small.
SHAHMAT_DEVICE int mobility_step(Bitboard squares) {
  const int size = count(squares);
  return std::min({size, 2 + size / 2, 7});
}

template <const Table& Which>
SHAHMAT_DEVICE uint16_t class_in(auto... coordinates) {
  return static_cast<uint16_t>(row_in<kClassTables, Which>(coordinates...));
}

// Fills the slot of that table, if the feature set has it.
template <const Table& Which>
SHAHMAT_DEVICE void set_class(MoveFeatures& move, int move_class) {
  constexpr int kSlot = kClassTables.find(Which).slot;
  if constexpr (kSlot >= 0) move.classes[kSlot] = static_cast<uint16_t>(move_class);
}

// One slot holds a class of any of the three, so they come and go together.
static_assert(kClassTables.find(kQuiet).slot == kClassTables.find(kCapture).slot &&
              kClassTables.find(kQuiet).slot == kClassTables.find(kCheck).slot);

// Appends the origin and destination rows to the outputs, and classifies each move.
class MoveClassifier {
 public:
  SHAHMAT_DEVICE MoveClassifier(const Position& position, const Survey& survey,
                                FeatureRows& features)
      : position_(position),
        survey_(survey),
        features_(features),
        us_(position.mover()),
        ours_(survey.reach[us_]),
        theirs_(survey.reach[~us_]),
        occupied_(position.occupied()),
        own_(position.pieces(us_)),
        enemies_(position.pieces(~us_)),
        enemy_king_(position.pieces(~us_, King)),
        undefended_((own_ & ~ours_.once) | (enemies_ & ~theirs_.once)),
        safe_(~own_ & ~theirs_.once),
        hanging_(own_ & undefended_ & theirs_.once),
        opposed_(squares_before(position.pieces(~us_, Pawn))),
        blocked_(squares_before(occupied_)),
        victims_{enemy_king_, enemies_ & position.pieces(Queen), enemies_ & position.pieces(Rook),
                 enemies_ & (position.pieces(Knight) | position.pieces(Bishop)),
                 enemies_ & undefended_ & ~enemy_king_} {}

  SHAHMAT_DEVICE void prepare(size_t moves) {
    look_through_pieces();
    add_origins();
    features_.outputs.resize(features_.outputs.size() + moves);
  }

  // For each move. The destinations are the last of the outputs.
  struct Results {
    MoveFeatures* moves;
    uint16_t* destinations;
    Bitboard* attacks_after;
  };

  // Threads may take different moves at once.
  SHAHMAT_DEVICE void classify(std::span<const Move> moves, Results results) const {
    for (size_t index = 0; index < moves.size();) {
      switch (moves[index].kind()) {
        case Pawn:
        case Move::kEnPassant: add_run<Pawn>(moves, results, index); break;
        case Knight: add_run<Knight>(moves, results, index); break;
        case Bishop: add_run<Bishop>(moves, results, index); break;
        case Rook: add_run<Rook>(moves, results, index); break;
        case Queen: add_run<Queen>(moves, results, index); break;
        case Move::promotion_to(Knight): add_run<Pawn, Knight>(moves, results, index); break;
        case Move::promotion_to(Bishop): add_run<Pawn, Bishop>(moves, results, index); break;
        case Move::promotion_to(Rook): add_run<Pawn, Rook>(moves, results, index); break;
        case Move::promotion_to(Queen): add_run<Pawn, Queen>(moves, results, index); break;
        default: add_run<King>(moves, results, index);
      }
    }
  }

 private:
  // Those from which the mover's pawn would have one of the set ahead.
  SHAHMAT_DEVICE Bitboard squares_before(Bitboard set) const {
    return us_ == White ? behind(set) : flip_ranks(behind(flip_ranks(set)));
  }

  // The sliders that move as `Line`: what they back up, and what the mover's pieces hide from them.
  template <PieceType Line>
  SHAHMAT_DEVICE void look_along(Color color, AttackCounts& counts) {
    const Bitboard sliders = position_.pieces(Line) | position_.pieces(Queen);
    const Bitboard targets = position_.pieces(~color) &
                             (undefended_ | position_.pieces(King) |
                              (position_.straight_sliders() & ~sliders) | position_.pieces(Queen));
    for (const Square square : Squares{sliders & position_.pieces(color)}) {
      const Bitboard near = survey_.attacks[square];
      counts.count_in(attacks_of<Line>(square, occupied_ & ~(near & sliders)) & ~near);
      const Bitboard hidden = attacks_of<Line>(square, occupied_ & ~(near & own_)) & ~near;
      for (const Square target : Squares{hidden & targets}) {
        const int type = position_.type_at(target);
        screens_[color][std::max(type - Rook, 0)] |= between(square, target);
      }
    }
  }

  SHAHMAT_DEVICE void look_through_pieces() {
    AttackCounts ours = ours_;
    AttackCounts theirs = theirs_;
    look_along<Bishop>(us_, ours);
    look_along<Rook>(us_, ours);
    look_along<Bishop>(~us_, theirs);
    look_along<Rook>(~us_, theirs);
    const auto odd = [](const AttackCounts& counts) {
      return (counts.once & ~counts.twice) | counts.thrice;
    };
    contests_ = SquareCodes({odd(theirs), theirs.twice, odd(ours), ours.twice,
                             ours_.second_class[0], ours_.second_class[1], ours_.second_class[2]});
  }

  // What a piece hides from that colour's sliders: nothing, another target, a queen, or the king.
  SHAHMAT_DEVICE int screened_by(Square square, Color color) const {
    const auto& screens = screens_[color];
    return std::max(
        {has(screens[0], square), 2 * has(screens[1], square), 3 * has(screens[2], square)});
  }

  SHAHMAT_DEVICE void add_origins() {
    const Bitboard wards = own_ & theirs_.once & ~ours_.twice & ~position_.pieces(King);
    size_t place = features_.outputs.size();
    for (const Square square : Squares{own_}) {
      const int type = position_.type_at(square);
      const Bitboard attacks = survey_.attacks[square];
      const int guarded = any(attacks & wards) + any(attacks & wards & ~position_.pieces(Pawn));
      origins_[square] = {static_cast<uint16_t>(place),
                          class_in<kEscape>(type, looked_up<status_of>(survey_.holds[square]), 0),
                          class_in<kDuty>(type, guarded, screened_by(square, us_),
                                          Capped{screened_by(square, ~us_)}),
                          class_in<kFreedom>(type, mobility_step(attacks & safe_), 0)};
      features_.outputs[place++] = output_row<kOrigin>(type, square ^ survey_.flip);
    }
    features_.outputs.resize(place);
  }

  SHAHMAT_DEVICE int threat_class(int kind, Bitboard attacks, int hold) const {
    int threats = 0;
    for (const Bitboard victim : victims_) threats = 2 * threats + any(attacks & victim);
    return class_in<kThreat>(kind, threats, own_twice(hold), enemy_attacker(hold));
  }

  template <PieceType Type>
  SHAHMAT_DEVICE int contest_class(Square from, Square to, int hold) const {
    const int contest = contests_[to];
    // A pawn's step, and castling, go to a square that the piece does not attack.
    const int itself = Type == Pawn || Type == King ? has(survey_.attacks[from], to) : 1;
    const int helper =
        itself != 0 && own_attacker(hold) == class_of(Type) ? contest >> 4 : own_attacker(hold);
    const int helpers = (contest >> 2 & 3) - itself;
    const int contested =
        class_in<kContest>(Type, helper, Capped{helpers}, enemy_attacker(hold), contest & 3);
    return (contest & 3) == 0 ? class_in<kContest>(0, 0, 0, 0, 0) : contested;
  }

  template <PieceType Type>
  SHAHMAT_DEVICE int aim_class(Square from, Bitboard attacks) const {
    const Bitboard loose = victims_[4] | enemy_king_;
    const Bitboard others = enemies_ & ~loose & ~position_.pieces(Pawn) & ~position_.pieces(Type);
    return class_in<kAim>(Type, Capped{count(attacks & loose)}, Capped{count(attacks & others)},
                          Capped{count(attacks & theirs_.by_type[King])},
                          any(attacks & hanging_ & ~bit(from)));
  }

  SHAHMAT_DEVICE int pawn_freedom_class(Square to) const {
    const int ahead = has(opposed_, to) * 4 + has(beside(opposed_), to) * 2 + has(blocked_, to);
    return class_in<kFreedom>(Pawn, rank_of(to ^ survey_.flip), ahead);
  }

  SHAHMAT_DEVICE int capture_class(Square from, Square to) const {
    const Bitboard attacks = survey_.attacks[to] & ~bit(from);
    const Bitboard menaced = attacks & own_;
    return class_in<kCapture>(position_.type_at(to), any(menaced & position_.pieces(King)),
                              any(menaced & position_.straight_sliders()),
                              any(menaced & undefended_),
                              any(attacks & enemies_ & ours_.once & ~theirs_.twice));
  }

  // `through` is what the piece would attack if the king were not there.
  SHAHMAT_DEVICE int check_class(int type, Square to, Bitboard through, int supported) const {
    const Bitboard ring = theirs_.by_type[King];
    const int flights = count(ring & ~enemies_ & ~ours_.once & ~through & ~bit(to));
    const Bitboard by_others = theirs_.twice | (theirs_.once & ~ring);
    const int blockable = any(between(to, lowest(enemy_king_)) & by_others);
    // None, the king alone, or another piece.
    const int takers = has(theirs_.once, to) + has(by_others, to);
    return class_in<kCheck>(type, Capped{flights}, blockable, takers, supported);
  }

  template <PieceType Type>
  SHAHMAT_DEVICE Bitboard attacks_from(Square square, Bitboard occupied) const {
    if constexpr (Type == Pawn) {
      return us_ == White ? pawn_attacks(White, bit(square)) : pawn_attacks(Black, bit(square));
    } else {
      return attacks_of<Type>(square, occupied);
    }
  }

  template <PieceType Type>
  SHAHMAT_DEVICE int forcing_class(Square from, Square to, Bitboard attacks) const {
    if (((attacks & enemy_king_) | (bit(to) & enemies_)) == 0) [[likely]]
      return class_in<kQuiet>();
    if ((attacks & enemy_king_) == 0) return capture_class(from, to);
    const Bitboard support = contains(survey_.attacks[from], to) ? ours_.twice : ours_.once;
    return check_class(Type, to, attacks_from<Type>(to, occupied_ ^ bit(from) ^ enemy_king_),
                       has(support, to));
  }

  // Takes moves while they are of one kind, as the generator mostly has them. `Type` moves, and
  // stands on the destination as `Becomes`.
  template <PieceType Type, PieceType Becomes = Type>
  SHAHMAT_DEVICE void add_run(std::span<const Move> moves, Results results, size_t& index) const {
    const int kind = moves[index].kind();
    do {
      const Square from = moves[index].from();
      const Square to = moves[index].to();
      const Origin origin = origins_[from];
      const Bitboard attacks = results.attacks_after[index] =
          attacks_from<Becomes>(to, occupied_ ^ bit(from));
      const int hold = survey_.holds[to];
      results.destinations[index] = output_row<kDestination>(Type, to ^ survey_.flip);
      MoveFeatures& move = results.moves[index];
      move.origin = origin.place;
      set_class<kExchange>(move, class_in<kExchange>(Type, position_.type_at(to),
                                                     looked_up<destination_status_of>(hold)));
      set_class<kEscape>(move, origin.escape_classes + enemy_attacker(hold));
      set_class<kThreat>(move, threat_class(kind, attacks, hold));
      set_class<kDuty>(move, origin.duty_class);
      set_class<kContest>(move, contest_class<Type>(from, to, hold));
      set_class<kAim>(move, aim_class<Becomes>(from, attacks));
      set_class<kFreedom>(move, Type == Pawn
                                    ? pawn_freedom_class(to)
                                    : origin.freedom_classes + mobility_step(attacks & safe_));
      set_class<kQuiet>(move, forcing_class<Becomes>(from, to, attacks));
      ++index;
    } while (index < moves.size() && moves[index].kind() == kind);
  }

  // What all the moves of a piece share. A move adds its last coordinate to the `_classes`.
  struct Origin {
    uint16_t place, escape_classes, duty_class, freedom_classes;
  };

  const Position& position_;
  const Survey& survey_;
  FeatureRows& features_;
  Color us_;
  const Reach& ours_;
  const Reach& theirs_;
  Bitboard occupied_, own_, enemies_, enemy_king_, undefended_, safe_, hanging_, opposed_, blocked_;
  std::array<Bitboard, 5> victims_;  // what a move may come to attack
  // By the slider's colour and its target: the squares between them.
  std::array<std::array<Bitboard, 3>, 2> screens_{};
  // The enemy's and the mover's numbers of attackers, in two bits each, with those that stand
  // behind another; then the class of the mover's second.
  SquareCodes contests_;
  std::array<Origin, 64> origins_;
};

}  // namespace shahmat::sparse
