// The files of coefficients, characters and partitions. In them, a partition's parts are parted by blanks.
#pragma once

#include <idem/census.hpp>

#include <filesystem>
#include <functional>
#include <span>

namespace idem::app {

using TakeCoefficients = std::function<void(int i, int j, std::span<const Int128> g)>;

/// Refuses, before the census is run, a table of coefficients that the disk certainly cannot hold.
void check_room_for_coefficients(const std::filesystem::path& path, int n);
/// Announces the table's size, and refuses one that the disk cannot hold. `list` must hand over every coefficient.
void write_coefficients(const std::filesystem::path& path, const Census& census,
                        const std::function<void(const TakeCoefficients&)>& list);
void write_decomposition(const std::filesystem::path& path, int n, const std::vector<Int128>& g);
void write_characters(const std::filesystem::path& path, int n,
                      const std::function<std::vector<Int128>(int rho)>& characters_at);
void write_partitions(const std::filesystem::path& path, int n);

}  // namespace idem::app
