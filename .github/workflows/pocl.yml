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
      - uses: actions/checkout@v7
      - name: Contracts and traits
        uses: ./
        with:
          baselines: baselines/reference/pocl-3.1
        env:
          CLGATE_NO_TIMING: 1
      # In a driver's repository, this step builds the driver. Here, a library that only loads PoCL stands in for it.
      - name: Build
        if: ${{ !cancelled() }}
        run: cc -shared -o new.so -x c /dev/null -Wl,--no-as-needed -l:libpocl.so.2
      - name: Rates
        if: ${{ !cancelled() }}
        uses: ./
        with:
          command: compare
          old-icd: libpocl.so.2
          new-icd: ./new.so
          artifact: clgate-rates
        env:
          CLGATE_PROFILE: quick
