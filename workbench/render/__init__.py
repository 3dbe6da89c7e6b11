"""Reports as words: translation, plain text and HTML. No Qt."""
