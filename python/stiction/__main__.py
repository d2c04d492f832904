"""`python -m stiction` is the `study` command, for when that is not on the path."""

import os
import subprocess
import sys

from ._program import environment, executable

if __name__ == "__main__":
    arguments = [str(executable()), *sys.argv[1:]]
    if sys.platform == "win32":
        # There `exec` starts a new process, and leaves the shell without its exit status.
        sys.exit(subprocess.call(arguments, env=environment()))
    os.execve(arguments[0], arguments, environment())
