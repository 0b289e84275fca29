"""Records runs as rosbag2 bags, and reads them back. Nothing here needs ROS."""

BAG_FOLDER = "bag"  # In a run's folder.
SUFFIXES = (".mcap", ".db3")
UNFINISHED_FILE = "UNFINISHED"  # Tells the bag of a killed run from a copy that was cut short.
