"""The files of model checkers and planners: PRISM, Storm and Cassandra's solvers."""
