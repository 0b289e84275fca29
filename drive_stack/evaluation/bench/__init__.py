"""The instruction benchmark: seeded pairs of words and a scene, driven, judged and scored."""
