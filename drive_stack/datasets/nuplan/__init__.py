"""nuPlan's own logs and maps, read without the devkit."""
