#include "tests/nn/sparse_referee.h"

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace shahmat::referee {
namespace {

using std::min;
using Places = std::vector<Square>;
using Question = std::function<bool(Square)>;

int one_if(bool condition) { return condition ? 1 : 0; }
int files_between(Square a, Square b) { return std::abs(a % 8 - b % 8); }
int ranks_between(Square a, Square b) { return std::abs(a / 8 - b / 8); }
int king_steps(Square a, Square b) { return std::max(files_between(a, b), ranks_between(a, b)); }
int shade_of(Square square) { return (square % 8 + square / 8) % 2; }
int forward(Color color) { return color == White ? 1 : -1; }
// How many ranks `b` is ahead of `a`, as that colour's pawns go.
int lead(Color color, Square a, Square b) { return (b / 8 - a / 8) * forward(color); }
int rank_for(Color color, Square square) { return color == White ? square / 8 : 7 - square / 8; }
int attacker_class(PieceType type) { return std::array{1, 2, 2, 3, 4, 5}.at(type); }

int how_many(const Places& places, const Question& question) {
  return static_cast<int>(std::ranges::count_if(places, question));
}
int whether_any(const Places& places, const Question& question) {
  return one_if(how_many(places, question) > 0);
}
Places squares_where(const Question& question) {
  Places places;
  for (Square square = 0; square < 64; ++square) {
    if (question(square)) places.push_back(square);
  }
  return places;
}

bool slides_along(PieceType type, Square a, Square b) {
  const bool diagonal = files_between(a, b) == ranks_between(a, b);
  const bool straight = files_between(a, b) == 0 || ranks_between(a, b) == 0;
  return a != b && (((type == Bishop || type == Queen) && diagonal) ||
                    ((type == Rook || type == Queen) && straight));
}

Places squares_between(Square a, Square b) {
  if (!slides_along(Queen, a, b)) return {};
  Places places;
  const int step = (b - a) / king_steps(a, b);
  for (Square square = a + step; square != b; square += step) places.push_back(square);
  return places;
}

struct Mailbox {
  std::array<PieceType, 64> type{};
  std::array<Color, 64> color{};

  bool holds(Square square) const { return type[square] != NoPiece; }
  bool holds(Square square, Color side) const { return holds(square) && color[square] == side; }
  bool holds(Square square, Color side, PieceType kind) const {
    return holds(square, side) && type[square] == kind;
  }
  Places all(Color side) const {
    return squares_where([&](Square s) { return holds(s, side); });
  }
  Places all(Color side, PieceType kind) const {
    return squares_where([&](Square s) { return holds(s, side, kind); });
  }
  int number(Color side, PieceType kind) const { return static_cast<int>(all(side, kind).size()); }
  Square king(Color side) const { return all(side, King).at(0); }

  Places in_the_way(Square a, Square b) const {
    Places places = squares_between(a, b);
    std::erase_if(places, [&](Square s) { return !holds(s); });
    return places;
  }
  bool would_attack(Color side, PieceType kind, Square from, Square to) const {
    if (kind == Pawn) return files_between(from, to) == 1 && lead(side, from, to) == 1;
    if (kind == Knight) return files_between(from, to) * ranks_between(from, to) == 2;
    if (kind == King) return king_steps(from, to) == 1;
    return slides_along(kind, from, to) && in_the_way(from, to).empty();
  }
  bool attacks(Square from, Square to) const {
    return holds(from) && would_attack(color[from], type[from], from, to);
  }
  Places targets(Square from) const {
    return squares_where([&](Square to) { return attacks(from, to); });
  }
  // The only piece between a slider and a square on its line, or kNoSquare.
  Square screen(Square slider, Square target) const {
    if (!slides_along(type[slider], slider, target)) return kNoSquare;
    const Places pieces = in_the_way(slider, target);
    return pieces.size() == 1 ? pieces[0] : kNoSquare;
  }
};

class Examined : public Mailbox {
 public:
  explicit Examined(const Position& position) : us(position.mover()) {
    for (Square s = 0; s < 64; ++s) {
      type[s] = position.type_at(s);
      color[s] = position.color_at(s);
    }
    for (Square from = 0; from < 64; ++from) {
      for (const Square to : targets(from)) attackers_[color[from]][to].push_back(from);
    }
  }

  const Places& attackers(Color side, Square square) const { return attackers_[side][square]; }
  int hold(Color side, Square square) const {
    return static_cast<int>(attackers(side, square).size());
  }
  bool attacked_by(Color side, PieceType kind, Square square) const {
    return how_many(attackers(side, square), [&](Square s) { return type[s] == kind; }) > 0;
  }
  int first_class(Color side, Square square, Square except = kNoSquare) const {
    int first = 6;
    for (const Square s : attackers(side, square)) {
      if (s != except) first = min(first, attacker_class(type[s]));
    }
    return first % 6;
  }
  bool undefended(Square square) const { return holds(square) && hold(color[square], square) == 0; }
  int attack_on(Square square, Color by) const {
    return first_class(by, square) + (hold(by, square) > 1 ? 5 : 0);
  }
  int status(Square square) const {
    const Color owner = color[square];
    int defence = hold(owner, square) == 0 ? 0 : min(hold(owner, square), 2) + 1;
    if (attacked_by(owner, Pawn, square)) defence = 1;
    return attack_on(square, ~owner) * 4 + defence;
  }
  Places ring(Color side) const { return targets(king(side)); }
  int seen(Square square) const {
    return rank_for(us, square) * 8 + (king(us) % 8 < 4 ? 7 - square % 8 : square % 8);
  }
  // That colour's pawns so many files from the square, and ahead of it as `viewer`'s pawns go.
  int pawn_ahead(Color viewer, Square square, Color side, int files) const {
    return whether_any(all(side, Pawn), [&](Square s) {
      return files_between(s, square) == files && lead(viewer, square, s) > 0;
    });
  }
  static Places way_ahead(Color side, Square square) {
    return squares_where(
        [&](Square s) { return s % 8 == square % 8 && lead(side, square, s) > 0; });
  }

  Color us;

 private:
  std::array<std::array<Places, 64>, 2> attackers_;
};

struct SideInputs {
  const Examined& board;
  Color own;
  std::vector<Cell>& cells;

  void add(const char* table, std::vector<int> coordinates) const {
    coordinates.insert(coordinates.begin(), one_if(own != board.us));
    cells.emplace_back(table, coordinates);
  }

  void piece(Square square) const {
    const PieceType type = board.type[square];
    add("square", {type, board.seen(square)});
    add("status", {type, board.status(square)});
    if (type == Pawn) {
      pawn(square);
      return;
    }
    const int reached = how_many(board.targets(square), [&](Square s) {
      const bool barred = type == King ? board.hold(~own, s) > 0 : board.attacked_by(~own, Pawn, s);
      return !barred && !board.holds(s, own);
    });
    add("mobility", {type - 1, min(reached, 15)});
    const Square king = board.king(~own);
    add("approach", {type - 1, std::clamp(lead(own, square, king), -2, 5) + 2,
                     min(files_between(square, king), 4)});
    pins(square);
    const auto pawn_on_file = [&](Color side) {
      return whether_any(board.all(side, Pawn), [&](Square s) { return s % 8 == square % 8; });
    };
    if (type == Rook) add("rook file", {pawn_on_file(own), pawn_on_file(~own)});
    const auto same_shade = [&](Square s) { return shade_of(s) == shade_of(square); };
    if (type == Bishop) add("bishop shade", {min(how_many(board.all(own, Pawn), same_shade), 7)});
  }

  void pawn(Square square) const {
    const int rank = rank_for(own, square) - 1;
    const Square next = square + 8 * forward(own);
    int front = board.pawn_ahead(own, square, ~own, 0) + 2 * board.pawn_ahead(own, square, own, 0);
    if (front == 0 && board.pawn_ahead(own, square, ~own, 1) == 0) {
      front = 4 + whether_any(Examined::way_ahead(own, square), [&](Square s) {
                return board.holds(s) || (board.hold(~own, s) > 0 && board.hold(own, s) == 0);
              });
      add("passer", {rank, min(king_steps(board.king(~own), next), 5),
                     min(king_steps(board.king(own), next) / 2, 3)});
    }
    int company = 0;
    for (const Square other : board.all(own, Pawn)) {
      if (files_between(other, square) == 1)
        company = std::max(company, other / 8 == square / 8 ? 2 : 1);
    }
    add("pawn", {rank, front, company, one_if(board.holds(next))});
  }

  // Of several enemy queens, only the first from a1 counts.
  void pins(Square slider) const {
    const auto look_at = [&](Square target, int first_line) {
      const Square screen = board.screen(slider, target);
      if (screen == kNoSquare) return;
      add("pin", {first_line + board.type[slider] - Bishop, one_if(board.holds(screen, own)),
                  board.type[screen]});
    };
    look_at(board.king(~own), 0);
    const Places queens = board.all(~own, Queen);
    if (!queens.empty() && board.type[slider] != Queen) look_at(queens[0], 3);
  }

  void shelter() const {
    const Square king = board.king(own);
    for (const int inwards : {-1, 0, 1}) {
      const int file = king % 8 + (king % 8 < 4 ? inwards : -inwards);
      const auto nearest = [&](Color side) {
        int ranks = 5;
        for (const Square s : board.all(side, Pawn)) {
          if (s % 8 == file && lead(own, king, s) >= 0) ranks = min({ranks, lead(own, king, s), 4});
        }
        return ranks;
      };
      if (file >= 0 && file < 8) add("shelter", {inwards + 1, nearest(own), nearest(~own)});
    }
  }

  // Nothing guards it; or only a king or a queen does, and two own pieces bear on it.
  bool is_safe(Square square) const {
    const Places& guards = board.attackers(~own, square);
    if (board.holds(square, own) || guards.size() > 1) return false;
    return guards.empty() || (board.type[guards[0]] >= Queen && board.hold(own, square) > 1);
  }

  void king_attack() const {
    const Square king = board.king(~own);
    const Places ring = board.ring(~own);
    const auto checks_from = [&](PieceType type, const Places& squares) {
      return whether_any(squares, [&](Square s) {
        return board.attacked_by(own, type, s) && is_safe(s) &&
               board.would_attack(own, type, s, king);
      });
    };
    int checkers = 0;
    for (const PieceType type : {Queen, Rook, Bishop, Knight})
      checkers = 2 * checkers + checks_from(type, squares_where([](Square) { return true; }));
    const int flights =
        how_many(ring, [&](Square s) { return !board.holds(s, ~own) && board.hold(own, s) == 0; });
    add("safe checks", {checkers, checks_from(Queen, ring), min(flights, 2)});

    const int attackers = how_many(board.all(own), [&](Square from) {
      return board.type[from] != Pawn && board.type[from] != King &&
             how_many(ring, [&](Square s) { return board.attacks(from, s); }) > 0;
    });
    const int weak = how_many(
        ring, [&](Square s) { return board.hold(own, s) > 0 && board.hold(~own, s) == 1; });
    add("pressure", {min(attackers, 4), min(board.number(own, Queen), 1), min(weak, 4)});
  }
};

int army(const Mailbox& board, Color side) {
  return min(board.number(side, Queen), 1) * 12 + min(board.number(side, Rook), 2) * 4 +
         min(board.number(side, Knight) + board.number(side, Bishop), 3);
}

// By how many shades each side has bishops on, and with one each, whether it is the same.
int bishop_pairing(const Examined& board) {
  const auto on_shade = [&](Color side, int shade) {
    return whether_any(board.all(side, Bishop), [&](Square s) { return shade_of(s) == shade; });
  };
  const int ours = on_shade(board.us, 0) + on_shade(board.us, 1);
  const int theirs = on_shade(~board.us, 0) + on_shade(~board.us, 1);
  if (ours == 1 && theirs == 1) return on_shade(White, 0) == on_shade(Black, 0) ? 4 : 5;
  return ours * 3 + theirs + one_if(ours * 3 + theirs > 4);
}

int castling_rights(const Position& position, const Examined& board) {
  int rights = 0;
  for (const Color side : {board.us, ~board.us}) {
    for (const bool king_side : {true, false}) {
      rights =
          2 * rights + whether_any(board.all(side, Rook), [&](Square s) {
            return contains(position.castling_rooks(), s) && (s > board.king(side)) == king_side;
          });
    }
  }
  return rights;
}

// What is attacked and defended is always as before the move. Only the moved piece looks anew.
struct MoveCells {
  const Examined& board;
  Move move;
  Color us = board.us;
  Square from = move.from(), to = move.to();
  PieceType type = board.type[from];
  PieceType becomes = move.promotion() == NoPiece ? type : move.promotion();

  Places new_targets(Square also_empty) const {
    Mailbox after = board;
    after.type[from] = after.type[also_empty] = NoPiece;
    after.type[to] = becomes;
    after.color[to] = us;
    return after.targets(to);
  }
  int will_attack(const Question& question) const { return how_many(new_targets(from), question); }
  int will_attack_a(PieceType kind) const {
    return min(will_attack([&](Square s) { return board.holds(s, ~us, kind); }), 1);
  }

  Cell exchange() const {
    int defence = min(board.hold(us, to), 2);
    if (defence == 2 && board.attacked_by(us, Pawn, to)) defence = 3;
    return {"exchange", {type, board.type[to], board.attack_on(to, ~us) * 4 + defence}};
  }

  Cell threat() const {
    const int loose = will_attack([&](Square s) {
      return board.holds(s, ~us) && board.type[s] != King && board.undefended(s);
    });
    const int targets = 16 * will_attack_a(King) + 8 * will_attack_a(Queen) +
                        4 * will_attack_a(Rook) +
                        2 * std::max(will_attack_a(Knight), will_attack_a(Bishop)) + min(loose, 1);
    return {"threat",
            {move.kind(), targets, one_if(board.hold(us, to) > 1), board.first_class(~us, to)}};
  }

  // A king is 3 and a queen 2. Anything undefended is 1, and so is a rook on a diagonal.
  int hidden_from(Color side) const {
    int most = 0;
    for (const Square slider : board.all(side)) {
      for (const Square target : board.all(~side)) {
        if (board.screen(slider, target) != from) continue;
        const PieceType kind = board.type[target];
        const bool exposed =
            board.undefended(target) || (kind == Rook && slides_along(Bishop, slider, target));
        most =
            std::max({most, one_if(exposed), 2 * one_if(kind == Queen), 3 * one_if(kind == King)});
      }
    }
    return most;
  }

  Cell duty() const {
    int ward = 0;
    for (const Square s : board.targets(from)) {
      if (board.holds(s, us) && board.type[s] != King && board.hold(~us, s) > 0 &&
          board.hold(us, s) == 1)
        ward = std::max(ward, board.type[s] == Pawn ? 1 : 2);
    }
    return {"duty", {type, ward, hidden_from(us), min(hidden_from(~us), 2)}};
  }

  // A slider also counts from behind one piece, of either side, that slides along the same line.
  Cell contest() const {
    const auto bearing = [&](Color side) {
      return how_many(board.all(side), [&](Square s) {
        const Square screen = board.screen(s, to);
        const bool backs_up = screen != kNoSquare && slides_along(board.type[screen], screen, to);
        return backs_up || (s != from && board.attacks(s, to));
      });
    };
    if (bearing(~us) == 0) return {"contest", {0, 0, 0, 0, 0}};
    return {"contest",
            {type, board.first_class(us, to, from), min(bearing(us), 2), board.first_class(~us, to),
             min(bearing(~us), 3)}};
  }

  Cell aim() const {
    const auto is_loose = [&](Square s) {
      return board.holds(s, ~us) && (board.type[s] == King || board.undefended(s));
    };
    const int others = will_attack([&](Square s) {
      return board.holds(s, ~us) && !is_loose(s) && board.type[s] != Pawn &&
             board.type[s] != becomes;
    });
    const int ring = will_attack([&](Square s) { return king_steps(s, board.king(~us)) == 1; });
    const int rescued = will_attack([&](Square s) {
      return s != from && board.holds(s, us) && board.undefended(s) && board.hold(~us, s) > 0;
    });
    return {
        "aim",
        {becomes, min(will_attack(is_loose), 2), min(others, 2), min(ring, 3), min(rescued, 1)}};
  }

  Cell freedom() const {
    if (type == Pawn) {
      const int blocked =
          whether_any(Examined::way_ahead(us, to), [&](Square s) { return board.holds(s); });
      const int ahead = 4 * board.pawn_ahead(us, to, ~us, 0) + 2 * board.pawn_ahead(us, to, ~us, 1);
      return {"freedom", {Pawn, rank_for(us, to), ahead + blocked}};
    }
    const auto is_free = [&](Square s) { return !board.holds(s, us) && board.hold(~us, s) == 0; };
    const auto step = [](int squares) {
      return std::array{0, 1, 2, 3, 4, 4, 5, 5, 6, 6, 7}.at(min(squares, 10));
    };
    return {"freedom",
            {type, step(how_many(board.targets(from), is_free)), step(will_attack(is_free))}};
  }

  Cell capture() const {
    const auto victim_attacks = [&](const Question& question) {
      return whether_any(board.targets(to), [&](Square s) { return s != from && question(s); });
    };
    const auto is_heavy = [&](Square s) {
      return board.holds(s, us, Rook) || board.holds(s, us, Queen);
    };
    const auto is_ward = [&](Square s) {
      return board.holds(s, ~us) && board.hold(us, s) > 0 && board.hold(~us, s) == 1;
    };
    return {"capture",
            {board.type[to], victim_attacks([&](Square s) { return board.holds(s, us, King); }),
             victim_attacks(is_heavy),
             victim_attacks([&](Square s) { return board.holds(s, us) && board.undefended(s); }),
             victim_attacks(is_ward)}};
  }

  Cell check() const {
    const Square king = board.king(~us);
    const Places through_king = new_targets(king);
    const int flights = how_many(board.ring(~us), [&](Square s) {
      return s != to && !board.holds(s, ~us) && board.hold(us, s) == 0 &&
             std::ranges::count(through_king, s) == 0;
    });
    const auto others_reach = [&](Square square) {
      return whether_any(board.attackers(~us, square), [&](Square s) { return s != king; }) == 1;
    };
    const int takers = others_reach(to) ? 2 : board.hold(~us, to);
    const int supported = whether_any(board.attackers(us, to), [&](Square s) { return s != from; });
    return {"check",
            {becomes, min(flights, 3), whether_any(squares_between(to, king), others_reach), takers,
             supported}};
  }

  Cell forcing() const {
    if (will_attack_a(King) == 1) return check();
    return board.holds(to, ~us) ? capture() : Cell{"quiet", {}};
  }
};

void add_outputs(const Examined& board, std::vector<Cell>& cells) {
  const int pieces = static_cast<int>(board.all(White).size() + board.all(Black).size());
  for (int head = 0; head < 4; ++head) {
    cells.push_back(pieces < 7 ? Cell{"first heads", {head}}
                               : Cell{"later heads", {min((pieces - 7) / 5, 4), head}});
  }
  for (int unit = 0; unit < 16; ++unit) cells.push_back({"context", {unit}});
  for (const Square s : board.all(board.us))
    cells.push_back({"origin", {board.type[s], board.seen(s)}});
}

}  // namespace

Verdict examine(const Position& position, std::span<const Move> moves) {
  const Examined board(position);
  const Color us = board.us;
  Verdict verdict;
  verdict.inputs = {{"bias", {}},
                    {"castling", {castling_rights(position, board)}},
                    {"clock", {min(position.halfmove_clock() / 10, 10)}},
                    {"armies", {army(board, us), army(board, ~us)}},
                    {"pawn counts", {board.number(us, Pawn), board.number(~us, Pawn)}},
                    {"bishop pairing", {bishop_pairing(board)}}};
  for (const Color side : {White, Black}) {
    const SideInputs inputs{board, side, verdict.inputs};
    for (const Square square : board.all(side)) inputs.piece(square);
    inputs.shelter();
    inputs.king_attack();
  }
  add_outputs(board, verdict.outputs);
  for (const Move move : moves) {
    const MoveCells cells{board, move};
    verdict.outputs.push_back({"destination", {cells.type, board.seen(move.to())}});
    verdict.moves.push_back(
        {{"origin", {cells.type, board.seen(move.from())}},
         cells.exchange(),
         {"escape", {cells.type, board.status(move.from()), board.first_class(~us, move.to())}},
         cells.threat(),
         cells.duty(),
         cells.contest(),
         cells.aim(),
         cells.freedom(),
         cells.forcing()});
  }
  return verdict;
}

}  // namespace shahmat::referee
