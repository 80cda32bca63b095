"""`python -m likelihood_lab`, for when the `likelihood-lab` script is not on PATH."""

from likelihood_lab.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
