"""The Namu application: its window, command, files and text."""

VERSION = "0.1.0"
