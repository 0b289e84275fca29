"""Lanelet2 maps, as Autoware keeps them: an .osm file beside its map_projector_info.yaml."""
