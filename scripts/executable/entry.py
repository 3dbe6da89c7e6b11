"""Where the executable starts. `--tour` is how `check_build.py` drives the window from inside,
and `--path` is how the Windows installer edits the PATH."""

import multiprocessing
import sys

if __name__ == "__main__":
    multiprocessing.freeze_support()
    if sys.argv[1:2] == ["--tour"]:
        from scripts.executable.tour import main

        sys.exit(main(sys.argv[2:]))
    elif sys.argv[1:2] == ["--path"] and sys.platform == "win32":
        from scripts.windows.user_path import change_path

        sys.exit(change_path(sys.argv[2]))
    else:
        from workbench import cli

        sys.exit(cli.main())
