"""One reader for each format of recording, and scenes of our own."""
