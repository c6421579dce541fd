# shellcheck shell=bash
# Starts a throwaway PostgreSQL on loopback, unless DENDRON_POSTGRES_URL names a server already.

find_initdb() {
  command -v initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1
}

start_postgres() {
  local initdb bin dir port password as_owner=(env)
  if ! initdb=$(find_initdb); then
    debian_packages postgresql
    initdb=$(find_initdb)
  fi
  bin=$(dirname "$initdb")
  port=$(free_port)
  password=$(python3 -c 'import secrets; print(secrets.token_hex())')
  dir=$(mktemp -d)
  on_exit rm -rf "$dir"
  echo "$password" >"$dir/password"
  if ((EUID == 0)); then # PostgreSQL refuses to run as root.
    chown -R nobody "$dir"
    as_owner=(runuser -u nobody -- env --chdir="$dir")
  fi
  "${as_owner[@]}" "$initdb" --pgdata "$dir/data" --username dendron --pwfile "$dir/password" \
    --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync >/dev/null
  on_exit "${as_owner[@]}" "$bin/pg_ctl" stop --silent --pgdata "$dir/data" --mode immediate
  "${as_owner[@]}" "$bin/pg_ctl" start --silent --wait --pgdata "$dir/data" --log "$dir/log" \
    --options "-c listen_addresses=127.0.0.1 -c port=$port -c unix_socket_directories=''" || {
    cat "$dir/log" >&2
    return 1
  }
  export PATH=$PATH:$bin
  export DENDRON_POSTGRES_URL="postgres://dendron:$password@127.0.0.1:$port/postgres?sslmode=disable"
}

if [[ -z ${DENDRON_POSTGRES_URL:-} ]]; then start_postgres; fi
