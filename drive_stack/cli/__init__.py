"""The `drive-stack` command. Each module adds one subcommand, and imports its work only to run it."""
