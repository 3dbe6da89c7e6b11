"""The windows for exercises: practice, setting an assignment, answering it, and marking."""
