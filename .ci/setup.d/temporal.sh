# shellcheck shell=bash
# Starts a throwaway Temporal server on loopback, unless DENDRON_TEMPORAL_URL names one already.

start_temporal() {
  local temporal port
  temporal=$(command -v temporal) || temporal=$(conda_package temporalio-cli=1.7.0)/temporal
  port=$(free_port)
  "$temporal" server start-dev --headless --ip 127.0.0.1 --port "$port" --log-level error >"$CI_TEMP/temporal.log" 2>&1 &
  on_exit kill $!
  for _ in {1..120}; do
    if "$temporal" operator namespace describe --namespace default --address "127.0.0.1:$port" >/dev/null 2>&1; then
      export DENDRON_TEMPORAL_URL=temporal://127.0.0.1:$port
      return
    fi
    sleep 1
  done
  cat "$CI_TEMP/temporal.log" >&2
  return 1
}

if [[ -z ${DENDRON_TEMPORAL_URL:-} ]]; then start_temporal; fi
