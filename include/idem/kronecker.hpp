// Single Kronecker coefficients of the symmetric group, exactly. These run on the calling thread, and need no table.
#pragma once

#include <string>
#include <vector>

namespace idem {

__extension__ using Int128 = __int128;
std::string to_string(Int128 value);

/// Positive parts, none larger than the one before.
using Partition = std::vector<int>;
/// Such as "5,3,1".
std::string to_string(const Partition& partition);

/// Beyond this, a character could exceed 2¹²⁵.
inline constexpr int largest_kronecker_query = 56;

/// In reverse lexicographic order: from (n) to (1, ..., 1). Every numbering of partitions follows it.
std::vector<Partition> partitions_of(int n);

/// g(λ, μ, ν): the multiplicity of ν in the tensor product of λ and μ.
Int128 kronecker_coefficient(const Partition& lambda, const Partition& mu, const Partition& nu);

/// g(λ, μ, ν) for every ν.
std::vector<Int128> kronecker_decomposition(const Partition& lambda, const Partition& mu);

}  // namespace idem
