"""Running a project's tests, remembering earlier runs, and noticing when tests are weakened."""
