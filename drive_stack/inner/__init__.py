"""The fast loop: follows a script, safely."""
