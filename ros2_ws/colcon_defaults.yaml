# The repository's root is itself a package, and colcon does not look inside one, so name both.
build:
  base-paths: [.., src]
list:
  base-paths: [.., src]
