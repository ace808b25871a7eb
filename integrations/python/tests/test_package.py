"""What an install gives, however it was made."""

import doctest
import importlib.metadata
import re
import subprocess
import sys
from pathlib import Path

import pytest

import living_memory


def test_the_command_is_a_program_of_its_own(command):
    version = importlib.metadata.version("living-memory")
    assert command("--version").split() == ["living-memory", version]
    assert living_memory.__version__ == version
    assert not Path(sys.executable).with_name("living-memory").read_bytes().startswith(b"#!")


def test_the_readme_s_example_prints_what_it_says(checkout):
    (example,) = re.findall(r"```python\n(.*?)```", (checkout / "README.md").read_text(), re.DOTALL)
    printed = subprocess.check_output([sys.executable, "-c", example], text=True)
    assert printed.strip() == example.rpartition("# ")[2].strip()


@pytest.mark.parametrize("module", [living_memory._converter, living_memory._tables])
def test_the_docstrings_examples_hold(module):
    results = doctest.testmod(module)
    assert results.attempted > 0 and results.failed == 0


def test_the_stubs_match_the_native_module():
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "living_memory._native"], check=True)


@pytest.mark.parametrize(
    ("package", "call"), [("pyarrow", "tables([])"), ("pyspark", "spark.tables(None, name='t')")]
)
def test_a_missing_extra_says_what_to_install(package, call):
    program = f"""
import sys
sys.modules[{package!r}] = None
import living_memory
print(living_memory.sheets(b'{{"title": "t", "type": "object"}}')[0])
living_memory.{call}
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "t\n"
    assert f"pip install 'living-memory[{package}]'" in done.stderr
