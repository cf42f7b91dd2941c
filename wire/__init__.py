"""What the daemon and its clients share. This file stays free of imports, to keep start-up quick."""

VERSION = "0.2.1"

# Raised whenever a client and a daemon of different versions could misunderstand each other.
# That includes every new build of the terminal engine, whose snapshots cross the socket.
CONTRACT = 2
