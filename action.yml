name: clgate
description: Check that an OpenCL driver still handles memory the way it did, and the way it must
inputs:
  command:
    description: gate, compare, record or propose. CLGATE_* variables give it options
    default: gate
  baselines:
    description: The folder of baselines
    default: baselines
  old-icd:
    description: For compare, the driver to judge against, as a library or an installation prefix
  new-icd:
    description: For compare, the driver to judge
  artifact:
    description: The name of the artifact that gets the reports, unique within the workflow run
    default: clgate-results
runs:
  using: composite
  steps:
    - id: find
      if: inputs.command != 'propose'
      shell: bash
      run: |
        command -v clgate && exit
        cd "$GITHUB_ACTION_PATH"
        sources=$(find CMake* baselines/drivers ci harness kernels suites tools /etc/os-release ! -type d -exec sha256sum {} + | sort | sha256sum)
        echo "key=clgate-$(uname -m)-${sources%% *}" >>"$GITHUB_OUTPUT"
    - id: cache
      if: steps.find.outputs.key
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.find.outputs.key }}
        path: ${{ runner.temp }}/clgate
    - if: steps.find.outputs.key
      shell: bash
      env:
        # A hosted runner has sudo as well as conda, and apt is the faster.
        CLGATE_SETUP: ${{ runner.environment == 'github-hosted' && 'apt' || '' }}
      run: |
        "$GITHUB_ACTION_PATH/ci/install.sh" "$RUNNER_TEMP/clgate"
        echo "$RUNNER_TEMP/clgate/bin" >>"$GITHUB_PATH"
    # Saved at once, since a red gate would keep the action from doing so later.
    - if: steps.find.outputs.key && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.find.outputs.key }}
        path: ${{ runner.temp }}/clgate
    - shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        OLD_ICD: ${{ inputs.old-icd }}
        NEW_ICD: ${{ inputs.new-icd }}
        CLGATE_BASELINES: ${{ inputs.baselines }}
        CLGATE_OUT: clgate-results
      run: |
        "$GITHUB_ACTION_PATH/ci/job.sh" "$COMMAND" ${OLD_ICD:+"$OLD_ICD"} ${NEW_ICD:+"$NEW_ICD"}
    - if: always() && inputs.command != 'propose'
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: clgate-results
