# An area in the map frame.
Polyline outline
Polyline[] holes
