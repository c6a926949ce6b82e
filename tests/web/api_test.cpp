#include "base/host/writing.h"
#include "tests/support/support.h"
#include "web/api/rules.h"
#include "web/api/searches.h"

namespace shahmat::web {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

EvaluatorFactory open_uniform(const std::string& /*source*/) {
  return evaluators_from(evaluate_uniformly);
}

TEST(WebRequest, NamesWhatIsWrong) {
  for (const auto& [body, why] : std::vector<std::pair<std::string, std::string>>{
           {"{", "not JSON"},
           {"\"\xFF\"", "not JSON"},
           {R"({"array":1e999})", "not JSON"},
           {"[]", "not a JSON object"},
           {std::string(100000, '['), "nested"},
           {R"({"move":[]})", "unknown field 'move'"},
           {R"({"fen":1})", "fen must be text"},
           {R"({"fen":""})", "bad FEN"},
           {R"({"array":960})", "from 0 to 959"},
           {R"({"array":0.5})", "whole number"},
           {R"({"moves":"e4"})", "must be a list"},
           {R"({"moves":[4]})", "list of texts"},
           {R"({"moves":[""]})", "not a legal move"},
           {R"({"moves":["e4","e4"]})", "'e4' is not a legal move"},
           {R"({"variations":[1]})", "variations: each must be an object"},
           {R"({"variations":[{"move":"e4"}]})", "parent is missing"},
           {R"({"variations":[{"parent":1,"move":"e4"}]})", "parent must be from 0 to 0"},
           {R"({"variations":[{"parent":0,"move":"e5"}]})", "'e5' is not a legal move"},
           {Json{{"variations", Json(10001, {{"parent", 0}, {"move", "e4"}})}}.dump(),
            "10000 moves"},
           {Json{{"variations", Json(300000, Json::object())}}.dump(), "25000 objects"},
           {Json{{"moves", Json(kMaxPlies + 1, "e4")}}.dump(), "2000 plies"}}) {
    EXPECT_THAT(refusal([&text = body] { describe_game(text); }), HasSubstr(why));
  }
  EXPECT_THAT(refusal([] { write_pgn(R"({"tags":{"A\"] [B":"c"}})"); }), HasSubstr("tag's name"));
  EXPECT_THAT(refusal([] { write_pgn(R"({"notes":[{"at":0,"glyphs":[-1]}]})"); }),
              HasSubstr("from 0 to 255"));
}

TEST(WebNetworks, OpensOnlyWhatTheRunLists) {
  const Scratch scratch;
  const RunDirectory run(scratch / "run");
  for (const fs::path& file : {run.network(1, 0), run.network(1, 8), scratch / "outside.net"})
    write_atomically(file, "");
  std::vector<std::string> opened;
  const auto open = [&](const std::string& source) {
    return open_uniform(opened.emplace_back(source));
  };
  Networks networks(open, std::nullopt, run);
  for (const char* name : {"../../outside.net", "./000001-0000000000.net", "given", ""})
    EXPECT_THROW(networks.find(name), NotFound);
  EXPECT_THROW(networks.find(scratch / "outside.net"), NotFound);

  const std::string newest = networks.find(std::nullopt).name;
  fs::remove(run.network(1, 8));
  EXPECT_EQ(networks.find(newest).name, newest);
  EXPECT_EQ(networks.find("newest").name, "000001-0000000000.net");
  EXPECT_THAT(opened, ElementsAre(run.network(1, 8), run.network(1, 0)));
}

TEST(WebSearches, GoOnWithTheirTreeButNotAtALevel) {
  Networks networks(open_uniform, std::nullopt, std::nullopt);
  Searches searches(networks, 1, 1);
  const auto ask = [&](std::string_view body) {
    return searches.answer(body, [] { return false; });
  };
  EXPECT_EQ(ask(R"({"nodes":100})")["visits"], 100);
  EXPECT_EQ(ask(R"({"nodes":50,"moves":["e4","e5","Nf3"]})")["visits"], 50);
  EXPECT_EQ(ask(R"({"nodes":100})")["visits"], 200);
  EXPECT_EQ(ask(R"({"elo":400})")["visits"], 1);
  EXPECT_THAT(refusal([&] { ask(R"({"moves":["f3","e5","g4","Qh4"]})"); }), HasSubstr("checkmate"));
  EXPECT_EQ(searches.under_way(), 0);
}

TEST(WebSearches, ScoreOnlySearchedMovesAndCallOnlyAProofProven) {
  Networks networks(open_uniform, std::nullopt, std::nullopt);
  Searches searches(networks, 1, 1);
  const auto ask = [&](std::string_view body) {
    return searches.answer(body, [] { return false; });
  };
  const Json answer = ask(R"({"nodes":4,"lines":5})");
  for (size_t index = 0; index < 20; ++index) {
    const Json& move = answer["moves"][index];
    EXPECT_EQ(move["visits"], index < 3 ? 1 : 0);
    for (const char* field : {"wdl", "centipawns", "depth"})
      EXPECT_EQ(move[field].is_null(), index >= 3) << field;
  }
  const Json hurried = ask(R"({"clock":0,"lines":5})");
  EXPECT_EQ(hurried["nodes"], 0);
  EXPECT_EQ(hurried["proven"], false);
  EXPECT_EQ(ask(R"({"elo":400})")["moves"][0]["wdl"], nullptr);
}

}  // namespace
}  // namespace shahmat::web
