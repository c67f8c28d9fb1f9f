name: memex-harness
description: Finds the sentences of an LLM-written wiki that its sources do not back, and marks their lines
branding:
  icon: check-square
  color: blue
inputs:
  wiki:
    description: The wiki's folder
    default: "."
  since:
    description: >-
      Report only the issues that this commit does not have. By default it is a pull request's base; on other events,
      or if it is set to an empty string, every issue is reported
    default: ${{ github.event.pull_request.base.sha }}
  fail-on:
    description: The least severity that fails the job (critical, warning, info or never)
    default: warning
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install memex-harness
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/memex-harness"
        "$RUNNER_TEMP/memex-harness/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check the wiki
      shell: bash
      env:
        WIKI: ${{ inputs.wiki }}
        SINCE: ${{ inputs.since }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        # actions/checkout fetches a single commit unless it is told otherwise.
        if [ -n "$SINCE" ] && ! git -C "$WIKI" rev-parse --quiet --verify --end-of-options "$SINCE^{commit}" > /dev/null; then
          git -C "$WIKI" fetch --quiet --no-tags --depth=1 --end-of-options origin "$SINCE"
          SINCE=FETCH_HEAD
        fi
        "$RUNNER_TEMP/memex-harness/bin/memex-harness" scan --wiki="$WIKI" --fail-on="$FAIL_ON" --format=github \
          ${SINCE:+"--since=$SINCE"}
