#include "arena/uci_player.h"

#include <cmath>
#include <map>

#include "arena/child_process.h"
#include "arena/declared_option.h"
#include "base/stopwatch.h"
#include "engine/notation/move_text.h"

namespace shahmat {
namespace {

constexpr double kGreetingSeconds = 10;
constexpr double kSlowestNodesPerSecond = 100;
// Waited for after the flag has fallen, to tell a late move from a hang.
constexpr double kSecondsAfterFlag = 1;

using Words = std::span<const std::string_view>;

std::vector<std::string> arguments_of(const std::string& command) {
  const auto words = split_words(command);
  if (words.empty() || !find_program(command).empty()) return {command};
  return {words.begin(), words.end()};
}

std::optional<int> number_after(Words words, std::string_view name) {
  const size_t at = std::ranges::find(words, name) - words.begin();
  if (at + 1 >= words.size()) return std::nullopt;
  const auto number = parse_number<int>(words[at + 1].substr(words[at + 1][0] == '+' ? 1 : 0));
  return number ? std::optional(std::clamp(*number, -1000000, 1000000)) : std::nullopt;
}

void read_info(Words words, PlayerMove& into) {
  words = words.first(std::ranges::find(words, "string") - words.begin());
  if (number_after(words, "multipv").value_or(1) != 1) return;
  const auto centipawns = number_after(words, "cp");
  const auto mate = number_after(words, "mate");
  if (!centipawns && !mate) return;
  into.score = {{}, centipawns.value_or(0), mate.value_or(0)};
  into.depth = number_after(words, "depth").value_or(into.depth);
}

std::string clock_words(const Clocks& clocks, const Clock& own) {
  const auto milliseconds = [](double seconds) { return static_cast<int64_t>(seconds * 1000); };
  const Clock white = clocks[White].value_or(own);
  const Clock black = clocks[Black].value_or(own);
  return concat(" wtime ", std::max<int64_t>(1, milliseconds(white.remaining)), " btime ",
                std::max<int64_t>(1, milliseconds(black.remaining)), " winc ",
                milliseconds(white.increment), " binc ", milliseconds(black.increment),
                own.moves_to_go > 0 ? concat(" movestogo ", own.moves_to_go) : "");
}

class UciPlayer final : public Player {
 public:
  explicit UciPlayer(UciPlayerOptions options)
      : Player(options.limit), options_(std::move(options)) {
    try {
      launch();
    } catch (const Forfeit& error) {
      throw InputError(in_quotes(options_.command), " does not speak UCI: ", error.what());
    }
  }

  const std::string& name() const { return name_; }

  void new_game(bool chess960) override {
    if (!healthy_) launch();
    if (chess960 != is_on("uci_chess960")) set_option("UCI_Chess960", chess960 ? "true" : "false");
    chess960_ = chess960;
    engine_->write_line("ucinewgame");
    ask("isready", "readyok", options_.patience_seconds);
  }

  PlayerMove choose_move(const Game& game, const Clocks& clocks) override {
    std::string go = "go";
    double seconds = HUGE_VAL;
    if (const auto nodes = limit().nodes) {
      go += concat(" nodes ", *nodes);
      seconds = static_cast<double>(*nodes) / kSlowestNodesPerSecond + options_.patience_seconds;
    }
    if (const auto milliseconds = limit().milliseconds) {
      go += concat(" movetime ", *milliseconds);
      seconds = static_cast<double>(*milliseconds) / 1000 + options_.patience_seconds;
    }
    if (const auto& own = clocks[game.position().mover()]) {
      go += clock_words(clocks, *own);
      seconds = std::min(seconds, own->remaining + options_.margin_seconds + kSecondsAfterFlag);
    }
    engine_->write_line("position " + to_game_line(game, chess960_));
    chosen_ = {Move::none()};
    const std::string answer = ask(go, "bestmove", seconds);
    const auto words = split_words(answer);
    if (words.size() > 1) chosen_.move = find_uci_move(game.position(), words[1]);
    healthy_ = static_cast<bool>(chosen_.move);
    if (!healthy_) throw Forfeit("it gave the illegal answer ", in_quotes(trim(answer)));
    return chosen_;
  }

 private:
  void launch() {
    engine_ = std::make_unique<ChildProcess>(arguments_of(options_.command));
    values_.clear();
    ask("uci", "uciok", kGreetingSeconds);
    for (const auto& [name, value] : options_.options) set_option(name, value);
    if (values_.contains("uci_elo") && declared_.contains("uci_limitstrength") &&
        !is_on("uci_limitstrength")) {
      throw InputError(in_quotes(options_.command),
                       " ignores UCI_Elo without UCI_LimitStrength=true");
    }
  }

  void set_option(const std::string& name, const std::string& value) {
    const auto found = declared_.find(lower_case(name));
    if (found == declared_.end())
      throw InputError(in_quotes(options_.command), " has no option ", in_quotes(name));
    const DeclaredOption& option = found->second;
    const std::string spelled = naming(options_.command, [&] { return option.checked(value); });
    values_[found->first] = spelled;
    engine_->write_line(
        concat("setoption name ", option.name, option.type == "button" ? "" : " value " + spelled));
  }

  bool is_on(const std::string& key) const {
    if (values_.contains(key)) return values_.at(key) == "true";
    return declared_.contains(key) && declared_.at(key).initial == "true";
  }

  // Returns the first line that starts with the word `answer`.
  std::string ask(const std::string& command, std::string_view answer, double seconds) {
    healthy_ = false;
    engine_->write_line(command);
    for (const Stopwatch waited;;) {
      if (waited.seconds() > seconds) throw Forfeit("it did not answer in time");
      std::string line = engine_->read_line(seconds - waited.seconds());
      const auto words = split_words(line);
      if (words.empty()) continue;
      healthy_ = words[0] == answer;
      if (healthy_) return line;
      take_note(words);
    }
  }

  void take_note(Words words) {
    if (words[0] == "info") read_info(words, chosen_);
    if (words.size() < 3 || words[1] != "name") return;
    const Words rest = words.subspan(2);
    if (words[0] == "id") name_ = join(rest);
    if (words[0] != "option") return;
    const DeclaredOption option = DeclaredOption::parse(rest);
    declared_[lower_case(option.name)] = option;
  }

  UciPlayerOptions options_;
  std::unique_ptr<ChildProcess> engine_;
  std::string name_;
  // Both by the name in lower case.
  std::map<std::string, DeclaredOption> declared_;
  std::map<std::string, std::string> values_;
  PlayerMove chosen_{Move::none()};
  bool chess960_ = false;
  bool healthy_ = false;
};

}  // namespace

std::unique_ptr<Player> make_uci_player(const UciPlayerOptions& options) {
  return std::make_unique<UciPlayer>(options);
}

std::string uci_engine_name(const std::string& command) { return UciPlayer({command}).name(); }

}  // namespace shahmat
