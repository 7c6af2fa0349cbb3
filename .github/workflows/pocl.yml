# A hosted runner's CPU changes from job to job. So contracts and traits are gated against the baseline, and rates are
# compared only between two drivers that this job runs in turn.
name: PoCL
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  pocl:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Contracts and traits
        uses: ./
        with:
          baselines: baselines/reference/pocl-3.1
        env:
          CLGATE_NO_TIMING: 1
      - name: Rates
        if: ${{ !cancelled() }}
        uses: ./
        with:
          command: compare
          old-icd: libpocl.so.2
          new-icd: libpocl.so.2 # in a driver's repository, the library that this job built
          artifact: clgate-rates
        env:
          CLGATE_PROFILE: quick
