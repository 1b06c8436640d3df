! Pushes a flow through a duct past a solid block, and checks that all of it leaves at the far end.
program pressure
  use idem
  implicit none
  integer, parameter :: nx = 48, ny = 20, nz = 16
  real(c_double), target :: wx(nx + 1, ny, nz), wy(nx, ny + 1, nz), wz(nx, ny, nz + 1)
  integer(c_int32_t), target :: fluid(nx, ny, nz)
  real(c_double) :: inflow(nx, ny, nz), p(nx, ny, nz), outflow
  type(c_ptr) :: context = c_null_ptr, cg
  type(idem_grid) :: grid
  type(idem_cut_cells) :: coefficients
  type(idem_cg_options) :: options
  type(idem_cg_result) :: outcome

  wx = 1
  wy = 1
  wz = 1
  fluid = 1
  fluid(20:28, 5:14, 1:10) = 0
  inflow = 0
  inflow(1, :, :) = 1
  p = 0
  grid = idem_grid(nx, ny, nz)
  grid%walls(2) = idem_dirichlet
  coefficients = idem_cut_cells(x_faces=c_loc(wx), y_faces=c_loc(wy), z_faces=c_loc(wz), mask=c_loc(fluid))

  call check(idem_initialize())
  call check(idem_context_create(idem_host, c_null_ptr, context))
  call check(idem_cg_create_cut_cells(context, grid, coefficients, idem_multigrid, cg))
  options = idem_cg_defaults()
  options%tolerance = 1d-10
  call check(idem_cg_solve(cg, inflow, p, options, outcome))
  call idem_cg_destroy(cg)
  call idem_context_destroy(context)
  call check(idem_finalize())

  outflow = 2 * sum(p(nx, :, :))
  print "(i0, a, f0.6, a, f0.6)", outcome%iterations, " iterations; in ", sum(inflow), ", out ", outflow
  if (abs(outflow - sum(inflow)) > 1d-6) error stop

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status == idem_success) return
    print *, idem_status_name(status), ": ", idem_context_error(context)
    error stop
  end subroutine

end program
