"""States the siting problems to the solvers, at a scale at which no small number is lost."""
