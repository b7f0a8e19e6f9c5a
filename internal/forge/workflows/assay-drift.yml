name: Assay drift

# A new agent or model can stop choosing a skill that has not changed.
on:
  schedule:
    - cron: '0 9 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  activation:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ACTION
        with:
          working-directory: FOLDER
          all: true
          probe: true
          gate: false
          claude-version: latest
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
