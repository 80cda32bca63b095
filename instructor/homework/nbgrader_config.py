"""Settings for nbgrader's own commands and Formgrader, started from this folder."""

c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "likelihood_lab"
c.ClearSolutions.code_stub = {"python": "...  # YOUR CODE HERE"}
c.OverwriteCells.add_missing_cells = True
