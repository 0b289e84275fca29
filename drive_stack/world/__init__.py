"""One neutral model of roads, traffic and plans, whatever file they came from."""
