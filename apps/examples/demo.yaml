# Poisson's equation in a cube.
Problem: box
Size: 96
Convergence Tolerance: 1e-8
