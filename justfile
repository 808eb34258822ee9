set positional-arguments

# List the recipes.
default:
    @just --list

# Prove a parser fix on an embedded tcltest suite.
demo:
    go run ./cmd/runparity demo

# Run the tests. Live tests skip where their runner is missing.
test *args:
    go test "$@" ./...

# Run everything that must pass for a change to land.
ci:
    .ci/run

# Verify runparity's own readers, HEAD against the working tree, over the recorded cases.
parity *args:
    go run ./cmd/runparity verify --build 'go build -trimpath -o runparity-under-test ./cmd/runparity' \
        --parser './runparity-under-test parse -r json ${RUNPARITY_EXIT_CODE:+--exit-code "$RUNPARITY_EXIT_CODE"} -' \
        "$@" fixtures/cases

# Fuzz the readers, then detection and its cues, for a while each.
fuzz time="10m":
    go test ./adapters -run '^$' -fuzz FuzzEachReader -fuzzminimizetime 10x -fuzztime {{time}}
    go test ./adapters -run '^$' -fuzz FuzzDetection -fuzzminimizetime 10x -fuzztime {{time}}
    go test ./adapters -run '^$' -fuzz FuzzCues -fuzzminimizetime 10x -fuzztime {{time}}

# Measure CPU and memory beside the peers.
bench *args:
    .ci/bench "$@"

# Build static archives in dist/.
dist:
    .ci/dist

# Record the awkward suites again for audit: all, or those named. With -stale, only what has changed.
record *args:
    .ci/install all
    bash -c 'source .ci/env && go run ./parity/audit/record "$@"' record "$@"
