# Sourced by the other scripts: `ensure_venv TARGET NAME` makes .venv and installs TARGET (such as ".[dev]")
# in it, the first time and whenever pyproject.toml has changed or the checkout has moved. Sets $bin.

find_python() {
    for candidate in "${PYTHON:-python3}" python3 python python3.14 python3.13 python3.12 python3.11; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "amem needs Python 3.11 or later. Install it, or set PYTHON to its path." >&2
    return 1
}

pip_install() {
    "$bin/python" -m pip install --quiet --no-compile --disable-pip-version-check "$@"
}

# For the many dev packages uv saves half a minute. It does not read pip's settings, so pip is there to fall back on.
install_with_uv() {
    pip_install uv && "$bin/uv" pip install --quiet --python "$bin/python" --editable "$1"
}

ensure_venv() {
    bin="$root/.venv/bin"
    stamp="$root/.venv/installed-$2"
    here=$(cd "$root" && pwd -P)
    # A venv holds absolute paths, so one that was moved or copied would run the old checkout's code.
    if [ -f "$root/.venv/made-in" ] && [ "$(cat "$root/.venv/made-in")" != "$here" ]; then
        rm -rf "$root/.venv"
    fi
    if [ -x "$bin/python" ] && cmp -s "$root/pyproject.toml" "$stamp"; then
        return
    fi
    echo "Installing into $root/.venv (once)..." >&2
    if [ ! -x "$bin/python" ] || [ ! -x "$bin/pip" ]; then
        python=$(find_python)
        "$python" -m venv --clear "$root/.venv" >&2
    fi
    echo "$here" >"$root/.venv/made-in"
    (cd "$root" && { { [ "$2" = dev ] && install_with_uv "$1"; } || pip_install --editable "$1"; }) >&2
    cp "$root/pyproject.toml" "$stamp"
}
