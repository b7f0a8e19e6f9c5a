# Assay for GitLab CI/CD. See docs/ci.md.
spec:
  inputs:
    repository:
      description: The git URL of your copy of Assay; not needed if the image has assay
      default: ''
    ref:
      description: The commit, tag or branch of it to build
      default: HEAD
    image:
      description: An image with git, and with Go or assay
      default: golang:1.26
    stage:
      default: test
    args:
      description: Further flags for assay ci, such as --fail-on-warning
      default: ''
    review:
      description: Have a model review every skill before an audit, which needs an API key
      type: boolean
      default: false
---
.assay:
  stage: $[[ inputs.stage ]]
  image: $[[ inputs.image ]]
  variables:
    ASSAY_REPOSITORY: $[[ inputs.repository ]]
    ASSAY_REF: $[[ inputs.ref ]]
  before_script:
    # The build stays outside the project, where a merge request cannot put a program of its own.
    - |
      if ! command -v assay >/dev/null; then
        build=$(mktemp -d)
        git init -q "$build"
        git -C "$build" fetch -q --depth=1 -- "${ASSAY_REPOSITORY:?give the template a repository, or an image with assay}" "$ASSAY_REF"
        git -C "$build" checkout -q FETCH_HEAD
        GOWORK=off go build -C "$build" -o bin/ ./cmd/assay
        export PATH="$build/bin:$PATH"
      fi

assay:
  extends: .assay
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # A request's Code Quality report is compared with this one.
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  interruptible: true
  script:
    - assay ci --code-quality gl-code-quality-report.json $[[ inputs.args ]]
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json

assay-audit:
  extends: .assay
  rules:
    - if: $ASSAY_AUDIT_ISSUE && ($CI_PIPELINE_SOURCE == "schedule" || $CI_PIPELINE_SOURCE == "web")
  script:
    - status=0
    - if $[[ inputs.review ]]; then assay review . --fail-on never || status=$?; fi
    - assay ci --all --issue "$ASSAY_AUDIT_ISSUE" $[[ inputs.args ]]
    - exit "$status"
