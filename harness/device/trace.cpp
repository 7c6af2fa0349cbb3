#include "device/trace.hpp"

namespace clgate::device {
namespace {

gate::CallBoard unread_board;

}  // namespace

gate::CallBoard* call_board = &unread_board;

}  // namespace clgate::device
