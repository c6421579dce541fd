# shellcheck shell=bash
# Helpers for .ci/run and the scripts in .ci/setup.d. The working folder is the checkout's root.

# What is installed here is kept between runs.
CI_CACHE=${DENDRON_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/dendron-ci}

# Each stage calls this first. It gets CI_TEMP, a folder that is removed when the stage ends.
begin_stage() {
  exit_commands=()
  trap run_exit_commands EXIT
  trap 'exit 130' INT TERM
  CI_TEMP=$(mktemp -d)
  on_exit rm -rf "$CI_TEMP"
}

# on_exit COMMAND [ARG...] runs a command when the stage ends, however it ends; the latest runs first.
on_exit() {
  exit_commands+=("$(printf '%q ' "$@")")
}

run_exit_commands() {
  local i
  for ((i = ${#exit_commands[@]} - 1; i >= 0; i--)); do
    eval "${exit_commands[i]}" || true
  done
}

has() {
  command -v "$1" >/dev/null
}

# sources [PATHSPEC...] lists the files that git tracks or would track, NUL-terminated.
sources() {
  local file
  git ls-files -z --cached --others --exclude-standard -- "$@" | while IFS= read -r -d '' file; do
    if [[ -e $file ]]; then printf '%s\0' "$file"; fi
  done
}

# python_venv REQUIREMENTS prints the folder of a virtual environment that holds them.
python_venv() {
  local dir
  dir=$CI_CACHE/venv-$({ python3 --version && cat "$1"; } | git hash-object --stdin)
  if [[ ! -e $dir/installed ]]; then
    python3 -m venv --clear "$dir" >&2 || return
    "$dir/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$1" >&2 || return
    touch "$dir/installed"
  fi
  echo "$dir"
}

# conda_package NAME=VERSION prints the folder that holds the programs of a conda-forge package.
conda_package() {
  local dir=$CI_CACHE/${1/=/-}
  if [[ ! -e $dir/installed ]]; then
    rm -rf "$dir"
    micromamba create --yes --quiet --prefix "$dir" --channel conda-forge "$1" >&2 || return
    touch "$dir/installed"
  fi
  echo "$dir/bin"
}

# go_program NAME VERSION PACKAGE prints the path of a program: conda-forge's build, or else one made from its Go package.
go_program() {
  local bin
  if ! has micromamba || ! bin=$(conda_package "$1=$2"); then
    bin=$CI_CACHE/go-$1-$2
    [[ -x $bin/$1 ]] || GOBIN=$bin go install "$3@v$2" >&2 || return
  fi
  echo "$bin/$1"
}

# debian_packages NAME... installs them.
debian_packages() {
  if ! has apt-get; then
    echo "install $* and run this again" >&2
    return 1
  fi
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ((EUID != 0)); then apt=(sudo "${apt[@]}"); fi
  "${apt[@]}" update >&2 && "${apt[@]}" install --no-install-recommends "$@" >&2
}

# free_port prints a loopback port that nothing listens on.
free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}
