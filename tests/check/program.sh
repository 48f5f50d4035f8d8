#!/usr/bin/env bash
# Usage: program.sh GRIDWORK PROGRAM SOURCE
# Holds the reports on program.cu against what its comments say.
set -euo pipefail
tool=$1 program=$2 source=$3

# Each report on one line.
reports=$({ "$tool" check --source-root "$(dirname "$source")" -- "$program" 2>&1 || true; } |
    sed -z 's/\n  / /g' | grep '^program.cu:')
status=0 count=0
while IFS=: read -r line comment; do
    read -r level kind words <<<"${comment#// }"
    count=$((count + 1))
    [ "$(grep "^program.cu:$line: $level: " <<<"$reports" | grep -F "[$kind]" | grep -cF -- "$words")" = 1 ] ||
        { echo "line $line has no one report of: $level $kind $words" && status=1; }
done < <(grep -noE '// (error|warning) .*' "$source")
[ "$count" -ge 30 ] && [ "$(wc -l <<<"$reports")" = "$count" ] || status=1
[ $status = 0 ] || echo "$reports"
exit $status
