# Sourced by the other scripts: `ensure_venv TARGET NAME` makes .venv and installs TARGET (such as ".[dev]")
# in it, the first time and whenever pyproject.toml has changed. Sets $bin.

find_python() {
    for candidate in ${PYTHON:-} python3 python python3.14 python3.13 python3.12 python3.11; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "amem needs Python 3.11 or later. Install it, or set PYTHON to its path." >&2
    return 1
}

ensure_venv() {
    bin="$root/.venv/bin"
    stamp="$root/.venv/installed-$2"
    if [ -x "$bin/python" ] && cmp -s "$root/pyproject.toml" "$stamp"; then
        return
    fi
    echo "Installing into $root/.venv (once)..." >&2
    if [ ! -x "$bin/pip" ]; then
        python=$(find_python)
        "$python" -m venv "$root/.venv"
    fi
    (cd "$root" && "$bin/python" -m pip install --quiet --disable-pip-version-check --editable "$1") >&2
    cp "$root/pyproject.toml" "$stamp"
}
