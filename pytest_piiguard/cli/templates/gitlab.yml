[[ title ]]:
  image: python:[[ python ]]
  timeout: [[ 90 if is_model else 30 ]]m
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
[% if is_model %]
      changes: [[ watched_globs | tojson ]]
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      variables:
        QUICK: --piiguard-quick
  variables:
    HF_HOME: $CI_PROJECT_DIR/.cache/huggingface
  cache:   # only the model, since torch's wheels beside it would pass GitLab's limit of 5 GB
    key: piiguard-models
    paths: [.cache/huggingface/hub]
    when: always
[% endif %]
  script:
    - |
[% for line in install %]
      [[ line ]]
[% endfor %]
    - |
      cd "$CI_PROJECT_DIR"
[% for line in gate %]
      [[ line ]]
[% endfor %]
  artifacts:
    when: always
    expose_as: piiguard
    paths: [reports/]
    reports:
      junit: reports/junit.xml
