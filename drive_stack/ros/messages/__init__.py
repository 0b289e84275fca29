"""Converts to and from `drive_msgs`. Nothing is lost, save that stamps count nanoseconds."""
