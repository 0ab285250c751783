#!/bin/sh
# Scores /app/output against the verifier's own copy of the input.
tests=$(dirname "$0")
mkdir -p "$tests/../app" "$tests/../logs/verifier"
"$tests/ringwright" bench score "$tests/plan.toml" "$tests/../app" --json >"$tests/reward.json"
# An invalid answer, with status 1, has a reward too. A failure of the checker has none.
[ $? -le 1 ] && mv "$tests/reward.json" "$tests/../logs/verifier/reward.json"
