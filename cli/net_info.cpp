#include <fmt/format.h>

#include <iostream>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/networks/open_network.h"
#include "rundir/heartbeat.h"

namespace shahmat::cli {
namespace {

std::string id_text(uint64_t id) { return fmt::format("{:016x}", id); }

Json network_source(const Provenance::Source& source) {
  return {{"name", source.name}, {"id", source.id != 0 ? id_text(source.id) : "unknown"}};
}

Json provenance_fields(const Provenance& made) {
  const auto if_known = [&](const Json& value) { return made.program.empty() ? Json() : value; };
  Json teachers = Json::array();
  for (const Provenance::Source& teacher : made.teachers)
    teachers.push_back(network_source(teacher));
  Json data = Json::array();
  for (const Provenance::Source& games : made.data) data.push_back(games.name);
  return {{"program", if_known(made.program)},
          {"seed", made.seed ? Json(*made.seed) : Json()},
          {"parent", made.parent ? network_source(*made.parent) : Json()},
          {"teachers", if_known(teachers)},
          {"data", if_known(data)},
          {"settings", if_known(made.settings)}};
}

// A file's text must not steer the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c != '\n' && std::iscntrl(c) != 0; }, '?');
  return text;
}

std::string plain_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_object())
    return concat(plain_text(value["name"]), " (", plain_text(value["id"]), ')');
  if (value.empty()) return "none";
  if (!value.is_array()) return to_text(value);
  std::string text;
  for (const Json& item : value) text += concat(text.empty() ? "" : ", ", plain_text(item));
  return text;
}

}  // namespace

int net_info(const Flags& flags) {
  Console console;
  const Network network =
      open_network(flags.network.value_or(std::string(kBuiltinNetwork)), console.notifier());
  size_t parameters = 0;
  for (const auto& tensor : network.tensors) parameters += tensor.size();
  Architecture::Values sizes = network.shape.settings;  // 0 for those that it lacks
  Json info{{"id", id_text(network.id())},
            {"family", network.shape.family->name},
            {"width", sizes["width"]},
            {"blocks", sizes["blocks"]},
            {"se_width", sizes["se_width"]},
            {"head_width", sizes["head_width"]},
            {"description", describe(network.shape)},
            {"parameters", parameters},
            {"steps", network.steps},
            {"positions", network.positions},
            {"inherited_positions", network.inherited_positions},
            {"from_zero", network.from_zero}};
  info.update(provenance_fields(network.provenance));
  if (flags.json) {
    std::cout << to_text(info, 2) << '\n';
    return 0;
  }
  for (const auto& [name, value] : info.items()) {
    if (name == "program" && value.is_null()) {
      std::cout << "What made it is not recorded.\n";
      break;
    }
    const char* indent = name == "settings" ? "\n" : "";
    std::cout << fmt::format("{:<11} {}{}\n", name == "inherited_positions" ? "inherited" : name,
                             indent, printable(plain_text(value)));
  }
  return 0;
}

}  // namespace shahmat::cli
