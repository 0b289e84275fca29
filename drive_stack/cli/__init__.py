"""The `drive-stack` command. Each module is a subcommand, and imports its work only to run it."""
