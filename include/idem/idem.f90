! Idem's C interface for Fortran 2018. idem.h describes each call. What may be null there is optional here.
module idem
  use, intrinsic :: iso_c_binding
  implicit none
  private :: text_at

  integer(c_int), parameter :: idem_success = 0, idem_iteration_limit = 1, idem_stagnation = 2, &
    idem_indefinite_operator = 3, idem_indefinite_preconditioner = 4, idem_non_finite = 5, idem_inconsistent = 6, &
    idem_overflow = 7, idem_invalid_argument = -1, idem_out_of_memory = -2, idem_not_initialized = -3, idem_failure = -4
  integer(c_int), parameter :: idem_host = 0, idem_device = 1
  integer(c_int), parameter :: idem_default = 0, idem_none = 1, idem_jacobi = 2, idem_multigrid = 3
  integer(c_int), parameter :: idem_closed = 0, idem_dirichlet = 1, idem_periodic = 2

  type, bind(c) :: idem_csr
    integer(c_int64_t) :: rows, entries
    integer(c_int) :: index_bytes = 4, base = 1
    type(c_ptr) :: offsets, columns, values
  end type

  type, bind(c) :: idem_grid
    integer(c_int64_t) :: nx = 1, ny = 1, nz = 1
    integer(c_int) :: walls(6) = idem_closed
    integer(c_int64_t) :: own_planes = 0
  end type

  type, bind(c) :: idem_cut_cells
    type(c_ptr) :: x_faces = c_null_ptr, y_faces = c_null_ptr, z_faces = c_null_ptr, diagonal = c_null_ptr
    type(c_ptr) :: west = c_null_ptr, east = c_null_ptr, south = c_null_ptr, north = c_null_ptr
    type(c_ptr) :: bottom = c_null_ptr, top = c_null_ptr, mask = c_null_ptr, links = c_null_ptr
  end type

  type, bind(c) :: idem_cg_options
    real(c_double) :: tolerance, absolute_tolerance
    integer(c_int64_t) :: max_iterations
    integer(c_int) :: norm
  end type

  type, bind(c) :: idem_cg_result
    integer(c_int64_t) :: iterations
    real(c_double) :: residual, inconsistency
  end type

  interface
    integer(c_int) function idem_initialize() bind(c)
      import
    end function

    integer(c_int) function idem_finalize() bind(c)
      import
    end function

    integer(c_int) function idem_context_create(place, stream, context) bind(c)
      import
      integer(c_int), value :: place
      type(c_ptr), value :: stream
      type(c_ptr), intent(out) :: context
    end function

    integer(c_int) function idem_context_use_ranks(context, communicator) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int), value :: communicator
    end function

    subroutine idem_context_destroy(context) bind(c)
      import
      type(c_ptr), value :: context
    end subroutine

    type(idem_cg_options) function idem_cg_defaults() bind(c)
      import
    end function

    integer(c_int) function idem_cg_create_csr(context, matrix, preconditioner, cg) bind(c)
      import
      type(c_ptr), value :: context
      type(idem_csr), intent(in) :: matrix
      integer(c_int), value :: preconditioner
      type(c_ptr), intent(out) :: cg
    end function

    integer(c_int) function idem_cg_create_cut_cells(context, grid, coefficients, preconditioner, cg) bind(c)
      import
      type(c_ptr), value :: context
      type(idem_grid), intent(in) :: grid
      type(idem_cut_cells), intent(in) :: coefficients
      integer(c_int), value :: preconditioner
      type(c_ptr), intent(out) :: cg
    end function

    integer(c_int) function idem_cg_assign(cg, coefficients) bind(c)
      import
      type(c_ptr), value :: cg
      type(idem_cut_cells), intent(in) :: coefficients
    end function

    integer(c_int) function idem_cg_solve(cg, b, x, options, result) bind(c)
      import
      type(c_ptr), value :: cg
      real(c_double), intent(in) :: b(*)
      real(c_double), intent(inout) :: x(*)
      type(idem_cg_options), intent(in), optional :: options
      type(idem_cg_result), intent(out), optional :: result
    end function

    subroutine idem_cg_destroy(cg) bind(c)
      import
      type(c_ptr), value :: cg
    end subroutine

    integer(c_int) function idem_eigh(context, n, batch, matrices, values, vectors) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: n, batch
      real(c_double), intent(in) :: matrices(*)
      real(c_double), intent(out) :: values(*)
      real(c_double), intent(out), optional :: vectors(*)
    end function

    integer(c_int) function idem_eigh_f32(context, n, batch, matrices, values, vectors) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: n, batch
      real(c_float), intent(in) :: matrices(*)
      real(c_float), intent(out) :: values(*)
      real(c_float), intent(out), optional :: vectors(*)
    end function

    integer(c_int) function idem_eigh_tridiagonal(context, n, batch, diagonals, off_diagonals, values, vectors) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: n, batch
      real(c_double), intent(in) :: diagonals(*), off_diagonals(*)
      real(c_double), intent(out) :: values(*)
      real(c_double), intent(out), optional :: vectors(*)
    end function

    integer(c_int) function idem_eigh_tridiagonal_f32(context, n, batch, diagonals, off_diagonals, values, &
        vectors) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: n, batch
      real(c_float), intent(in) :: diagonals(*), off_diagonals(*)
      real(c_float), intent(out) :: values(*)
      real(c_float), intent(out), optional :: vectors(*)
    end function

    integer(c_int) function idem_eigh_rank_one(context, n, batch, diagonals, z, rho, values, vectors) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: n, batch
      real(c_double), intent(in) :: diagonals(*), z(*), rho(*)
      real(c_double), intent(out) :: values(*)
      real(c_double), intent(out), optional :: vectors(*)
    end function

    integer(c_int) function idem_eigh_rank_one_f32(context, n, batch, diagonals, z, rho, values, vectors) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: n, batch
      real(c_float), intent(in) :: diagonals(*), z(*), rho(*)
      real(c_float), intent(out) :: values(*)
      real(c_float), intent(out), optional :: vectors(*)
    end function

    integer(c_int) function idem_gram(context, rows, columns, channels, x, weights, weighted, structural) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: rows, columns
      integer(c_int), value :: channels
      real(c_double), intent(in) :: x(*)
      real(c_double), intent(in), optional :: weights(*)
      real(c_double), intent(out), optional :: weighted(*), structural(*)
    end function

    integer(c_int) function idem_gram_f32(context, rows, columns, channels, x, weights, weighted, structural) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: rows, columns
      integer(c_int), value :: channels
      real(c_float), intent(in) :: x(*)
      real(c_float), intent(in), optional :: weights(*)
      real(c_float), intent(out), optional :: weighted(*), structural(*)
    end function
  end interface

contains

  function idem_status_name(status) result(text)
    integer(c_int), intent(in) :: status
    character(:), allocatable :: text
    interface
      type(c_ptr) function name_of(status) bind(c, name="idem_status_name")
        import
        integer(c_int), value :: status
      end function
    end interface
    text = text_at(name_of(status))
  end function

  function idem_context_error(context) result(text)
    type(c_ptr), intent(in) :: context
    character(:), allocatable :: text
    interface
      type(c_ptr) function error_of(context) bind(c, name="idem_context_error")
        import
        type(c_ptr), value :: context
      end function
    end interface
    text = text_at(error_of(context))
  end function

  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function strlen(address) bind(c)
        import
        type(c_ptr), value :: address
      end function
    end interface
    call c_f_pointer(address, letters, [strlen(address)])
    text = transfer(letters, repeat(" ", size(letters)))
  end function

end module
