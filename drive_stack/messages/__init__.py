"""Converts to and from `drive_msgs`. Nothing is lost, save that stamps count nanoseconds.

Nothing here needs ROS. A function that builds a message first takes `msg`, where it finds the
types: `drive_msgs.msg` in a node, or `drive_stack.recording.definitions.msg` for a bag.
"""
