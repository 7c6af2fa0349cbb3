#pragma once

namespace clgate::tools {

/// Runs the checks as a plain GoogleTest program on one device, with options from CLGATE_* variables.
int standalone_main(int argc, char** argv);

}  // namespace clgate::tools
