# The machine that measures gets no right to write; a second job opens the pull request.
name: Update baselines
on:
  workflow_dispatch:
    inputs:
      device:
        description: gpu on the self-hosted runner, or PoCL's cpu on a hosted one
        type: choice
        options: [gpu, cpu]
      baselines:
        description: The folder of baselines
        default: baselines
      accept-failures:
        description: The reason to list failed checks as known, if they should be
permissions:
  contents: read
jobs:
  record:
    runs-on: ${{ inputs.device == 'gpu' && 'self-hosted' || 'ubuntu-latest' }}
    container: ${{ inputs.device == 'cpu' && 'debian:12' || '' }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
      - uses: ./
        with:
          command: record
          baselines: ${{ inputs.baselines }}
        env:
          CLGATE_DEVICE: ${{ inputs.device }}
          CLGATE_NO_TIMING: ${{ inputs.device == 'cpu' }}
          CLGATE_ACCEPT_FAILURES: ${{ inputs.accept-failures }}
      - uses: actions/upload-artifact@v7
        with:
          name: baselines
          path: ${{ inputs.baselines }}
  propose:
    needs: record
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: baselines
          path: ${{ inputs.baselines }}
      - uses: actions/download-artifact@v8
        with:
          name: clgate-results
          path: clgate-results
      - uses: ./
        with:
          command: propose
          baselines: ${{ inputs.baselines }}
        env:
          GH_TOKEN: ${{ github.token }}
