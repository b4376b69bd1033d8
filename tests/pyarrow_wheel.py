"""A stand-in for pyarrow's wheel, so that tests need no package index.

It has the real Arrow, from build/arrow, where pyarrow has it: pyarrow/include and pyarrow/lib*.so.*.
"""

import re
import subprocess
import zipfile

from workbench import ROOT

ARROW = ROOT / "build/arrow"


def offer_pyarrow(folder):
    """Writes the wheel there, and returns the variables that have pip take it from there alone."""
    (parquet,) = ARROW.glob("lib/libparquet.so.????")
    name = f"pyarrow-{parquet.suffix[1:3]}.0.0"
    loaded = subprocess.check_output(["ldd", parquet], text=True)
    libraries = re.findall(rf"(\S+) => {re.escape(str(ARROW))}/", loaded)
    folder.mkdir()
    with zipfile.ZipFile(folder / f"{name}-py3-none-any.whl", "w") as wheel:
        for library in [parquet.name, *libraries]:
            wheel.write(ARROW / "lib" / library, f"pyarrow/{library}")
        for part in ["arrow", "parquet"]:
            for header in (ARROW / "include" / part).rglob("*.h*"):
                wheel.write(header, f"pyarrow/{header.relative_to(ARROW)}")
        information = {
            "METADATA": f"Metadata-Version: 2.2\nName: pyarrow\nVersion: {name[8:]}\n",
            "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-any\n",
            "licenses/LICENSE.txt": "Apache-2.0\n",
            "RECORD": "",
        }
        for file, text in information.items():
            wheel.writestr(f"{name}.dist-info/{file}", text)
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": folder.as_uri()}
