name: Assay

# There is no paths filter, since a change to any file of a skill counts.
on:
  pull_request:
  merge_group:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: assay-${{ github.ref }}
  cancel-in-progress: true

jobs:
  skills:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          # The second commit is the base, whose policy judges the change.
          fetch-depth: 2
          persist-credentials: false
      - uses: ACTION
        with:
          working-directory: FOLDER
          fail-on-warning: false
          # To replay each changed skill's activation scenarios:
          # probe: true
          # anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
