"""ScenarioNet pickles, converted from Waymo Open Motion, nuScenes and others."""
