/* A string of beads: its sag under an even load, and its lowest mode. */
#include <idem/idem.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int n = 99;

static void check(int status, const idem_context* context) {
  if (status == IDEM_SUCCESS) return;
  fprintf(stderr, "%s: %s\n", idem_status_name(status), idem_context_error(context));
  exit(1);
}

int main() {
  int offsets[n + 1] = {}, columns[3 * n], entries = 0;
  double values[3 * n], load[n], sag[n] = {}, diagonal[n], off_diagonal[n], modes[n];
  for (int i = 0; i < n; ++i) {
    for (int j = i > 0 ? i - 1 : 0; j <= i + 1 && j < n; ++j) {
      columns[entries] = j;
      values[entries++] = i == j ? 2 : -1;
    }
    offsets[i + 1] = entries;
    load[i] = 1;
    diagonal[i] = 2;
    off_diagonal[i] = -1;
  }
  const idem_csr matrix = {n, entries, sizeof(int), 0, offsets, columns, values};

  idem_context* context = nullptr;
  idem_cg* cg = nullptr;
  check(idem_initialize(), context);
  check(idem_context_create(IDEM_HOST, nullptr, &context), nullptr);
  check(idem_cg_create_csr(context, &matrix, IDEM_DEFAULT, &cg), context);
  check(idem_cg_solve(cg, load, sag, nullptr, nullptr), context);
  check(idem_eigh_tridiagonal(context, n, 1, diagonal, off_diagonal, modes, nullptr), context);
  idem_cg_destroy(cg);
  idem_context_destroy(context);
  check(idem_finalize(), nullptr);

  printf("sag in the middle %.6f, lowest eigenvalue %.12f\n", sag[n / 2], modes[0]);
  return fabs(sag[n / 2] - 1250) < 1e-6 && fabs(modes[0] - 9.868792685369e-4) < 1e-14 ? 0 : 1;
}
