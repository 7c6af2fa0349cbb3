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
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: clgate-results
