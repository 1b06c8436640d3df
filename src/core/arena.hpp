#pragma once

#include "core/team.hpp"

#include <algorithm>
#include <vector>

namespace idem::detail {

/// Memory for a hierarchy whose shape follows the coefficients. Building it again reuses the same blocks, and
/// allocates only if it has outgrown them.
template <class Exec>
class Arena {
 public:
  Arena(const char* label, std::int64_t first_block_bytes, std::int64_t later_block_bytes)
      : label_(label), first_bytes_(first_block_bytes), later_bytes_(later_block_bytes) {}

  void clear() {
    for (Piece& piece : pieces_) piece.used = 0;
  }

  template <class T>
  T* take(const Exec& exec, std::int64_t count) {
    const std::int64_t bytes =
        divide_up(max<std::int64_t>(count, 1) * static_cast<std::int64_t>(sizeof(T)), alignment) * alignment;
    auto piece = std::find_if(pieces_.begin(), pieces_.end(), [&](const Piece& p) {
      return p.used + bytes <= static_cast<std::int64_t>(p.memory.size());
    });
    if (piece == pieces_.end()) {
      const std::int64_t size = max(bytes, pieces_.empty() ? first_bytes_ : later_bytes_);
      piece = pieces_.insert(pieces_.end(), {allocate<Array<char, Exec>>(exec, label_, size), 0});
    }
    piece->used += bytes;
    return reinterpret_cast<T*>(piece->memory.data() + piece->used - bytes);
  }

 private:
  static constexpr std::int64_t alignment = 256;

  struct Piece {
    Array<char, Exec> memory;
    std::int64_t used;
  };

  const char* label_;
  std::vector<Piece> pieces_;
  std::int64_t first_bytes_, later_bytes_;
};

}  // namespace idem::detail
