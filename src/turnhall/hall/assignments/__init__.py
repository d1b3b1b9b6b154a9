"""Assignments: the stored versions of students' bots, and the matches that workers play with them."""
