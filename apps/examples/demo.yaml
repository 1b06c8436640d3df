# The pressure in a cube of fluid around 64 solid spheres, on two million cut cells.
Problem: spheres
Size: 128
Convergence Tolerance: 1e-8
