"""The checks that every method faces, whether it is Namu's own or a plug-in."""
