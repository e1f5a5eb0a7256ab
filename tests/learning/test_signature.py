"""The outputs are as the real tools print them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amem.learning.failures.signature import errors_in, has_red_test

PYTEST_IMPORT = """\
==================================== ERRORS ====================================
__________________________ ERROR collecting test_a.py __________________________
ImportError while importing test module '/work/test_a.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
test_a.py:1: in <module>
    import yaml
E   ModuleNotFoundError: No module named 'yaml'
=========================== short test summary info ============================
ERROR test_a.py
1 error in 0.35s
"""
PYTHON_IMPORT = """\
Traceback (most recent call last):
  File "/src/run.py", line 7, in <module>
    import yaml
ModuleNotFoundError: No module named 'yaml'
"""
NPM_SCRIPT = """\
npm error Missing script: "lint"
npm error
npm error Did you mean this?
npm error   npm link # Symlink a package folder
npm error To see a list of scripts, run:
npm error A complete log of this run can be found in: /root/.npm/_logs/2026-12-26T09_42_57_792Z-debug-0.log
"""
ESLINT = """
/work/c.js
  1:15  error    Expected '===' and instead saw '=='     eqeqeq
  1:20  warning  Unexpected console statement            no-console

✖ 2 problems (1 error, 1 warning)
"""
CLIPPY = """\
    Checking x v0.1.0 (/work/rs)
error: length comparison to zero
 --> src/main.rs:1:59
  |
error: could not compile `x` (bin "x") due to 1 previous error
"""
LINKER = """\
gcc m.c -o m
/usr/bin/ld: /tmp/ccWALRGk.o: in function `main':
m.c:(.text+0x1f): undefined reference to `sqrt'
collect2: error: ld returned 1 exit status
make: *** [Makefile:2: all] Error 1
"""
DOCKER = "Cannot connect to the Docker daemon at unix:///var/run/docker.sock."
UNCHECKED = "Error return value of `os.WriteFile` is not checked (errcheck)"


def signatures(output):
    return [error.signature for error in errors_in(output)]


@pytest.mark.parametrize(
    ("output", "lines"),
    [
        (PYTEST_IMPORT, ["ModuleNotFoundError: No module named 'yaml'"]),
        (NPM_SCRIPT, ['Missing script: "lint"']),
        (ESLINT, ["Expected '===' and instead saw '==' (eqeqeq)"]),
        (CLIPPY, ["error: length comparison to zero"]),
        (LINKER, ["m.c:(.text+0x1f): undefined reference to `sqrt'"]),
        (f"{DOCKER} Is the docker daemon running?", [DOCKER]),
        ("E722 Do not use bare `except`\n --> m.py:4:5\n  |\nFound 1 error.", ["E722 Do not use bare `except`"]),
        ("a.ts(3,22): error TS2304: Cannot find name 'z'.", ["error TS2304: Cannot find name 'z'."]),
        (f"[lint] $ golangci-lint run\n[lint:go] a.go:6:3: {UNCHECKED}\n[lint] ERROR task failed", [UNCHECKED]),
        ("\x1b[31mfatal:\x1b[0m No configured push destination.", ["fatal: No configured push destination."]),
        ("a.py:3: DeprecationWarning: old\nmain.go:9: dialing now\nerror: no route", ["error: no route"]),
        ("make: *** [Makefile:2: all] Error 1", []),
        (" ELIFECYCLE  Command failed with exit code 1.", []),
        ("Exit code 1", []),
    ],
)
def test_the_errors_are_found_and_not_the_lines_that_sum_them_up(output, lines):
    assert [error.line for error in errors_in(output)] == lines


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (PYTEST_IMPORT, f"Exit code 1\n{PYTHON_IMPORT}"),
        ("a.go:1:1: Get returns interface (x.A) (ireturn)", "b.go:2:1: newDB returns interface (y.B) (ireturn)"),
        ("bash: line 1: pnpm: command not found", "(eval):3: command not found: pnpm"),
        (f"a.go:6:3: {UNCHECKED}", "web:lint: pkg/b.go:70:12: Error return value is not checked (errcheck)"),
        ("E722 Do not use bare `except`\n --> m.py:4:5", "src/n.py:9:1: E722 Do not use bare `except`"),
        (
            "error: Unable to create '/a/.git/x.lock': File exists.",
            r"error: Unable to create 'C:\b\y.lock': File exists.",
        ),
        ("Error: job 9f8e7d6c5b refused after 30s on :5432", "Error: job abcdefa1 refused after 1.5s on :6543"),
    ],
)
def test_an_error_is_the_same_whatever_its_paths_ids_and_numbers(one, other):
    assert signatures(one) == signatures(other) != []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (PYTHON_IMPORT, PYTHON_IMPORT.replace("yaml", "db")),
        ("sh: 1: python: not found", "sh: 1: python3: not found"),
        ("Error: Cannot find module '@/db/client'", "Error: Cannot find module '@/db/schema'"),
        ("unknown flag: --stat", "unknown flag: --json"),
        ("a.go:1:2: G304: Potential file inclusion (gosec)", "a.go:1:2: G104: Errors unhandled (gosec)"),
    ],
)
def test_errors_that_need_different_fixes_differ(one, other):
    assert signatures(one) != signatures(other)


def test_signatures_stay_as_synced_notes_hold_them():
    assert signatures(PYTHON_IMPORT) + signatures(f"a.go:6:3: {UNCHECKED}") == ["2c4a281a590eb775", "4c1ce736f69b2298"]


def test_tests_that_could_not_be_built_are_not_red():
    assert has_red_test("--- FAIL: TestSum (0.00s)\nFAIL")
    assert has_red_test("FAILED test_b.py::test_c - KeyError: 'k'")
    assert has_red_test("Failure/Error: expect(sum).to eq(3)\n4 examples, 1 failure\n")
    assert not has_red_test("FAIL\texample.com/app [build failed]\nFAIL")
    assert not has_red_test(PYTEST_IMPORT)


@given(st.lists(st.sampled_from([*" \n\t()[]:'`", "a.go:1:2: ", "--> ", "error", "  ", "E722", "1:2", "\ud800"])))
def test_any_output_can_be_read(parts):
    errors_in("".join(parts))
