/* Idem's C interface. See docs/c-and-fortran.md.
 *
 * Arrays are contiguous, with the first index fastest. They lie where their context says; structs and results are on
 * the host. A call has finished its work when it returns, and no exception leaves it. */
#ifndef IDEM_IDEM_H
#define IDEM_IDEM_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Positive: it ran and fell short. Negative: it could not run, and idem_context_error says why. */
typedef enum {
  IDEM_SUCCESS = 0,
  IDEM_ITERATION_LIMIT = 1,
  IDEM_STAGNATION = 2,
  IDEM_INDEFINITE_OPERATOR = 3,
  IDEM_INDEFINITE_PRECONDITIONER = 4,
  IDEM_NON_FINITE = 5,
  IDEM_INCONSISTENT = 6,
  IDEM_OVERFLOW = 7,
  IDEM_INVALID_ARGUMENT = -1,
  IDEM_OUT_OF_MEMORY = -2,
  IDEM_NOT_INITIALIZED = -3,
  IDEM_FAILURE = -4
} idem_status;

const char* idem_status_name(int status);

/* For a program that does not start Kokkos itself. It can do so once, and must destroy all handles before the end. */
int idem_initialize(void);
int idem_finalize(void);

/* ---- Contexts: where the arrays are and the work runs. A context and its solvers serve one thread at a time. */

typedef struct idem_context idem_context;
/* Without a GPU back end, the device is the host. */
typedef enum { IDEM_HOST = 0, IDEM_DEVICE = 1 } idem_place;

/* `stream` is a cudaStream_t, or null. */
int idem_context_create(int place, void* stream, idem_context** context);
/* Later solvers and Gram matrices span these ranks. In C, pass MPI_Comm_c2f(communicator). */
int idem_context_use_ranks(idem_context* context, int fortran_communicator);
/* Of the last negative status from the context or its solvers. It is good until the next. */
const char* idem_context_error(const idem_context* context);
void idem_context_destroy(idem_context* context);

/* ---- Conjugate gradients */

typedef struct idem_cg idem_cg;

/* By default a matrix gets Jacobi, and a grid multigrid. A matrix's multigrid is algebraic. */
typedef enum { IDEM_DEFAULT = 0, IDEM_NONE = 1, IDEM_JACOBI = 2, IDEM_MULTIGRID = 3 } idem_preconditioner;

/* The rows of a square matrix that this rank holds. */
typedef struct {
  int64_t rows, entries;
  /* The size of each offset and column, 4 or 8, and the number of the first entry and column, 0 or 1. */
  int index_bytes, base;
  const void *offsets, *columns;
  const double* values;
} idem_csr;

typedef enum { IDEM_CLOSED = 0, IDEM_DIRICHLET = 1, IDEM_PERIODIC = 2 } idem_wall;

typedef struct {
  int64_t nx, ny, nz;
  /* Low and high x, low and high y, low and high z. */
  int walls[6];
  /* Read on several ranks only: how many planes this one holds. */
  int64_t own_planes;
} idem_grid;

/* As in idem::CutCellCoefficients, with null for what is left out. */
typedef struct {
  const double *x_faces, *y_faces, *z_faces, *diagonal;
  const double *west, *east, *south, *north, *bottom, *top;
  const int32_t* mask;
  const idem_csr* links;
} idem_cut_cells;

typedef struct {
  double tolerance, absolute_tolerance;
  int64_t max_iterations;
  /* 1 or 2. */
  int norm;
} idem_cg_options;

typedef struct {
  int64_t iterations;
  double residual, inconsistency;
} idem_cg_result;

idem_cg_options idem_cg_defaults(void);

/* It copies the pattern. The values must stay in place, and each solve reads them anew. */
int idem_cg_create_csr(idem_context* context, const idem_csr* matrix, int preconditioner, idem_cg** cg);
/* These two copy the coefficients. */
int idem_cg_create_cut_cells(idem_context* context, const idem_grid* grid, const idem_cut_cells* coefficients,
                             int preconditioner, idem_cg** cg);
int idem_cg_assign(idem_cg* cg, const idem_cut_cells* coefficients);
/* It starts from x. `options` and `result` may be null. */
int idem_cg_solve(idem_cg* cg, const double* b, double* x, const idem_cg_options* options, idem_cg_result* result);
void idem_cg_destroy(idem_cg* cg);

/* ---- Eigenproblems, `batch` of order n. `vectors` may be null. Each returns the status of the first item that failed;
 * all outputs of such an item are NaN. The context keeps the workspace for the next call of the same shape. */

/* Only the lower triangles are read. */
int idem_eigh(idem_context* context, int64_t n, int64_t batch, const double* matrices, double* values, double* vectors);
int idem_eigh_f32(idem_context* context, int64_t n, int64_t batch, const float* matrices, float* values,
                  float* vectors);
/* An off-diagonal has n - 1 entries. */
int idem_eigh_tridiagonal(idem_context* context, int64_t n, int64_t batch, const double* diagonals,
                          const double* off_diagonals, double* values, double* vectors);
int idem_eigh_tridiagonal_f32(idem_context* context, int64_t n, int64_t batch, const float* diagonals,
                              const float* off_diagonals, float* values, float* vectors);
/* D + rho z z', with one rho for each item. */
int idem_eigh_rank_one(idem_context* context, int64_t n, int64_t batch, const double* diagonals, const double* z,
                       const double* rho, double* values, double* vectors);
int idem_eigh_rank_one_f32(idem_context* context, int64_t n, int64_t batch, const float* diagonals, const float* z,
                           const float* rho, float* values, float* vectors);

/* ---- Gram matrices of x(rows, columns, channels), with weights(rows, channels (channels + 1) / 2). The weights and
 * either output may be null. */

int idem_gram(idem_context* context, int64_t rows, int64_t columns, int channels, const double* x,
              const double* weights, double* weighted, double* structural);
int idem_gram_f32(idem_context* context, int64_t rows, int64_t columns, int channels, const float* x,
                  const float* weights, float* weighted, float* structural);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
