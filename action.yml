name: Assay
description: Lint, scan and gate the agent skills that a pull request changes
branding: {icon: shield, color: green}

inputs:
  paths:
    description: Globs of the skills to look at, separated by commas or lines
    default: '**/SKILL.md'
  probe:
    description: Replay the activation scenarios of each changed skill, which needs an API key
    default: 'false'
  fail-on-warning:
    description: Fail on lint and security warnings too
    default: 'false'
  comment:
    description: Keep one comment on the pull request up to date
    default: 'true'
  claude-version:
    description: The version of Claude Code to install for activation tests
    default: 2.1.220
  working-directory:
    description: The folder to look for skills in
    default: .
  anthropic-api-key:
    description: The key for Claude Code; if empty, ANTHROPIC_API_KEY is used
    default: ''
  gate:
    description: Apply assay.lock (true, false, or auto if the change or its base has one)
    default: auto
  trial:
    description: Run the code of each changed skill in the sandbox
    default: 'false'
  sarif:
    description: Upload every skill's findings to code scanning, which needs security-events write
    default: 'false'
  policy:
    description: The operator's policy file; one in the repository is read from the base branch
    default: ''
  all:
    description: Check every skill, changed or not
    default: 'false'
  github-token:
    description: The token for the comment, and for looking up who has write access
    default: ${{ github.token }}

outputs:
  passed:
    description: Whether every check passed
    value: ${{ steps.assay.outputs.passed }}
  checked:
    description: How many skills were checked
    value: ${{ steps.assay.outputs.checked }}
  widens:
    description: Whether a changed skill has a new effect, request or finding
    value: ${{ steps.assay.outputs.widens }}

runs:
  using: composite
  steps:
    # hashFiles reads only the workspace, and the Action's own files are outside it.
    - name: Identify the source
      id: source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: echo "digest=$(find go.mod go.sum cmd internal -type f | LC_ALL=C sort | git hash-object --no-filters --stdin-paths | git hash-object --stdin)" >> "$GITHUB_OUTPUT"

    # An earlier push to a fork's pull request could have put any program in that request's cache.
    - name: Restore the program
      id: cache
      if: ${{ !github.event.pull_request || github.event.pull_request.head.repo.full_name == github.repository }}
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/assay-bin
        key: assay-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}

    - name: Set up Go
      if: ${{ steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/setup-go@v6
      with:
        go-version: '1.26'
        cache: false

    - name: Build
      if: ${{ steps.cache.outputs.cache-hit != 'true' }}
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        GOWORK: 'off'
      run: go build -buildvcs=false -ldflags=-s -o "$RUNNER_TEMP/assay-bin/" ./cmd/assay

    - name: Save the program
      if: ${{ steps.cache.outcome == 'success' && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/assay-bin
        key: ${{ steps.cache.outputs.cache-primary-key }}

    # Ubuntu 24.04 keeps user namespaces from programs with no AppArmor profile. A hosted runner is thrown away after the job.
    - name: Allow the sandbox
      if: ${{ runner.os == 'Linux' && runner.environment == 'github-hosted' }}
      shell: bash
      run: sudo -n sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0 || echo "User namespaces are left as they were."

    # This runs outside the workspace, where a pull request's .npmrc cannot choose the registry.
    - name: Install Claude Code
      if: ${{ inputs.anthropic-api-key != '' || inputs.probe == 'true' && env.ANTHROPIC_API_KEY != '' }}
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        VERSION: ${{ inputs.claude-version }}
      run: npm install --prefix assay-agent --no-audit --no-fund --loglevel error "@anthropic-ai/claude-code@$VERSION"

    - name: Check the skills
      id: assay
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key || env.ANTHROPIC_API_KEY }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        PATHS: ${{ inputs.paths }}
        PROBE: ${{ inputs.probe }}
        FAIL_ON_WARNING: ${{ inputs.fail-on-warning }}
        COMMENT: ${{ inputs.comment }}
        GATE: ${{ inputs.gate }}
        TRIAL: ${{ inputs.trial }}
        POLICY: ${{ inputs.policy }}
        ALL: ${{ inputs.all }}
        SARIF: ${{ inputs.sarif == 'true' && format('{0}/assay.sarif', runner.temp) || '' }}
      run: >-
        PATH="$RUNNER_TEMP/assay-agent/node_modules/.bin:$PATH" "$RUNNER_TEMP/assay-bin/assay" ci
        --paths="$PATHS" --probe="$PROBE" --fail-on-warning="$FAIL_ON_WARNING" --comment="$COMMENT"
        --gate="$GATE" --trial="$TRIAL" --policy="$POLICY" --all="$ALL" --sarif="$SARIF"

    - name: Upload the findings
      if: ${{ !cancelled() && steps.assay.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.assay.outputs.sarif }}
        category: assay/${{ inputs.working-directory }}
