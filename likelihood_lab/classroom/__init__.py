"""Getting the course to students: on a laptop, through a repository, on a hub."""
