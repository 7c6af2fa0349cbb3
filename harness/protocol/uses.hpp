#pragma once

// Which commands of the table a check made, on what and how. Failures are told from passes by that.

#include <cstdint>
#include <string>
#include <vector>

#include "model/command.hpp"
#include "sequence/features.hpp"

namespace clgate::protocol {

/// All of a check's commands of one row. It is made of numbers, since every check sends a few.
struct Use {
  std::size_t command = 0;     ///< its place in model::kCommands
  std::uint64_t kinds = 0;     ///< a bit for each place in model::kObjectKinds
  std::uint64_t features = 0;  ///< a bit for each of sequence::features_of_commands()

  const model::CommandInfo& row() const { return model::kCommands.at(command); }

  /// The features and the kinds of object, named as in a known failure's `avoid`.
  std::vector<std::string_view> conditions() const;

  /// As model::cell_name() gives them.
  std::vector<std::string> cells() const;

  bool operator==(const Use&) const = default;
};

/// These two take no lock and keep nothing on the heap, so they upset no check.
void note_use(model::Command command, std::initializer_list<model::ObjectKind> kinds,
              const sequence::Features& features);

/// What has been noted since this was last asked.
std::vector<Use> take_uses();

}  // namespace clgate::protocol
