# Compares a pull request's build with its base on a GPU. The runner needs the labels below, the
# CUDA toolkit and the packages of `scripts/packages.sh build`. See docs/regressions.md.
name: Performance

on:
  pull_request:
  workflow_dispatch:
    inputs:
      base:
        description: The commit or branch to compare with
        default: main

permissions:
  contents: read

concurrency:
  group: performance-${{ github.ref }}
  cancel-in-progress: true

jobs:
  compare:
    # A fork's code must not run unreviewed on a machine of our own.
    if: >-
      github.event_name == 'workflow_dispatch' ||
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          path: new
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          path: base
          ref: ${{ github.event.pull_request.base.sha || inputs.base }}
          persist-credentials: false
      - name: Build both
        run: |
          for side in base new; do
            cmake -S "$side" -B "$side/build" -DSHEAF_TESTS=OFF
            cmake --build "$side/build" --parallel "$(nproc)" --target sheaf_program
          done
      - name: Make sure that the GPU is used
        run: new/build/sheaf solve ladybug-49 --backend cuda --quiet
      # The base's plan and gate judge, so that a change cannot loosen its own check.
      - name: Compare
        run: >-
          base/build/sheaf compare --plan ci-gpu
          --base base/build/sheaf --new new/build/sheaf --out "$RUNNER_TEMP/comparison"
      - name: Show the verdict
        if: ${{ !cancelled() }}
        run: |
          if [ -f "$RUNNER_TEMP/comparison/compare.md" ]; then
            cat "$RUNNER_TEMP/comparison/compare.md" >> "$GITHUB_STEP_SUMMARY"
          fi
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: comparison
          path: ${{ runner.temp }}/comparison
