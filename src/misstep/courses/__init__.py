"""Courses: problems, tests and the submissions of students."""
