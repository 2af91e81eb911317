"""The release, which runs, checkpoints and reports record."""

VERSION = "0.3.0"
STAMP = {"okey_version": VERSION}
