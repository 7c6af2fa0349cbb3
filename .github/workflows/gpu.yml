# Never on pull requests: a fork's code must not run on your own machine.
name: GPU
on:
  workflow_dispatch:
    inputs:
      profile:
        type: choice
        options: [standard, quick, deep]
      expect-driver:
        description: A glob that the driver version must match
  # schedule:
  #   - cron: "0 3 * * *"
permissions:
  contents: read
jobs:
  gpu:
    runs-on: [self-hosted, linux]
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
      - uses: ./
        env:
          CLGATE_DEVICE: gpu
          CLGATE_EXPECT_DEVICES: 1
          CLGATE_EXPECT_DRIVER: ${{ inputs.expect-driver }}
          CLGATE_PROFILE: ${{ inputs.profile }}
