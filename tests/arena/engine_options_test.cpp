#include "arena/uci_player.h"
#include "base/host/writing.h"
#include "tests/support/support.h"

namespace shahmat {
namespace {

using EngineOptions = std::vector<std::pair<std::string, std::string>>;

// What an engine is told before its first game, of ordinary chess.
std::string commands_for(const EngineOptions& options) {
  const Scratch scratch;
  write_atomically(scratch / "engine", R"(#!/bin/sh
: >"$0.log"
while read -r word rest; do case $word in
  setoption) echo "$rest" >>"$0.log";;
  isready) echo readyok;;
  uci) printf 'option name %s\n' 'Skill Level type spin default 20 min 0 max 20' \
    'Contempt type spin default 0 min -100 max 100' 'UCI_LimitStrength type check default false' \
    'UCI_Elo type spin default 1350 min 1350 max 2850' 'Clear Hash type button' \
    'Style type combo default Solid var Solid var Very Wild' 'Book type string default min' \
    'UCI_Chess960 type check default false'
    echo uciok;;
esac; done
)");
  fs::permissions(scratch / "engine", fs::perms::owner_all);
  make_uci_player({scratch / "engine", options})->new_game(false);
  return read_file(scratch / "engine.log", 1000);
}

TEST(EngineOptions, AreSentAsTheEngineSpellsThem) {
  EXPECT_EQ(commands_for({{"uci_elo", "+1400"},
                          {"UCI_LimitStrength", "True"},
                          {"Contempt", "-100"},
                          {"skill level", "2e1"},
                          {"Style", "very wild"},
                          {"Clear Hash", ""},
                          {"Book", "My Book.bin"}}),
            "name UCI_Elo value 1400\nname UCI_LimitStrength value true\nname Contempt value -100\n"
            "name Skill Level value 20\nname Style value Very Wild\nname Clear Hash\n"
            "name Book value My Book.bin\n");
}

TEST(EngineOptions, DoNotOverruleTheVariantOfTheGame) {
  EXPECT_THAT(commands_for({{"UCI_Chess960", "true"}}), testing::EndsWith("value false\n"));
}

TEST(EngineOptions, AreRefusedIfTheEngineWouldIgnoreThem) {
  const std::vector<std::array<std::string, 3>> cases{
      {"UCI_Elo", "800", "UCI_Elo must be a whole number from 1350 up to 2850, not '800'"},
      {"Skill Level", "-5", "from 0 up to 20"},
      {"Skill Level", "21", "from 0 up to 20"},
      {"Skill Level", "1.5", "whole number"},
      {"Skill Level", "", "whole number"},
      {"Skill Level", "99999999999999999999", "whole number"},
      {"UCI_LimitStrength", "yes", "must be true or false"},
      {"Style", "Wild", "must be Solid or Very Wild"},
      {"Clear Hash", "false", "is a button"},
      {"Book", "a\nquit", "line break"},
      {"UCI_Elo", "1400", "ignores UCI_Elo without UCI_LimitStrength=true"}};
  for (const auto& each : cases)
    EXPECT_THAT(refusal([&] { commands_for({{each[0], each[1]}}); }), testing::HasSubstr(each[2]));
}

}  // namespace
}  // namespace shahmat
