# Shared by scripts/test and bench/run: installs programs that are missing. All but Debian's go under target/.
# shellcheck shell=bash

# debian PATH PACKAGE...: installs the packages unless PATH, a command or a pattern, is there.
debian() {
    local sign=$1
    shift
    if command -v "$sign" >/dev/null || compgen -G "$sign" >/dev/null; then return; fi
    if ! command -v apt-get >/dev/null; then
        echo "Install $* with your system's package manager, then run this again." >&2
        exit 2
    fi
    local root=()
    [ "$(id -u)" = 0 ] || root=(sudo)
    "${root[@]}" apt-get update -qq
    "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# python_packages DIR FILE...: makes DIR a virtual environment with those requirements, and puts it on PATH.
python_packages() {
    local folder=$1 file
    shift
    python3 -c 'import ensurepip' 2>/dev/null || debian /nonexistent python3 python3-venv
    [ -x "$folder/bin/uv" ] || { python3 -m venv "$folder" && "$folder/bin/pip" install -q uv; }
    for file; do "$folder/bin/uv" pip install -q --python "$folder" -r "$file"; done
    export PATH="$folder/bin:$PATH"
}

# conda_programs DIR PROGRAM PACKAGE...: installs conda-forge's packages, and links their programs into DIR/bin.
conda_programs() {
    local folder=$1 program=$2
    shift 2
    [ -x "$folder/bin/$program" ] && return
    python3 scripts/conda_install.py "$folder/conda/$program" "$@"
    mkdir -p "$folder/bin"
    ln -sf "$folder/conda/$program"/bin/* "$folder/bin/"
}

# npm_packages DIR PACKAGE...
npm_packages() {
    local folder=$1
    shift
    debian npm nodejs npm
    mkdir -p "$folder"
    npm install --silent --no-audit --no-fund --prefix "$folder" "$@"
}
