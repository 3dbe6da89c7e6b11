"""The Namu application: its window, command, files and text."""

VERSION = "0.2.0"
