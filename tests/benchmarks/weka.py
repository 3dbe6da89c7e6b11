"""WEKA as a peer, run from its own command line."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.workload import PeerAbsent, Timed


def weka(scheme, data):
    """What WEKA prints for `data` (x, y, table), with its own figure for building the model, so
    without Java's start or reading the file."""
    jar = os.environ.get("WEKA_JAR")
    if not jar or not shutil.which("java"):
        raise PeerAbsent("install Java and set WEKA_JAR to weka.jar (in python-weka-wrapper3)")
    x, y, table = data
    header = ["@relation table", *(f"@attribute {name} numeric" for name in table.names[:-1])]
    header += ["@attribute y {" + ",".join(table.y.labels) + "}", "@data"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.arff"
        formats = ",".join(["%.17g"] * x.shape[1] + ["c%d"])
        np.savetxt(path, np.column_stack([x, y]), formats, header="\n".join(header), comments="")
        command = ["java", "-Xmx4g", "-cp", str(Path(jar).with_name("*"))]
        command += [f"weka.classifiers.{scheme}", "-t", str(path), "-no-cv"]
        environment = {**os.environ, "WEKA_HOME": folder}
        output = subprocess.run(
            command, capture_output=True, text=True, check=True, env=environment
        )
    seconds = re.search(r"Time taken to build model: ([\d.]+)", output.stdout)[1]
    return Timed(output.stdout, float(seconds))
