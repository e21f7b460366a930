name: [[ title ]]

on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"[% if is_model %]   # also fills the model cache that pull requests read[% endif +%]
  workflow_dispatch:

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: [[ 90 if is_model else 30 ]]
[% if is_model %]
    env:
      HF_HOME: ${{ github.workspace }}/.cache/huggingface
[% endif %]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
[% if is_model %]
          fetch-depth: 2   # a pull request's merge commit, and the branch that it goes into
      - name: Choose the quick gate, unless this is an upgrade
        if: github.event_name == 'pull_request'
        run: |
          if git diff --quiet HEAD^ HEAD -- [[ watched | command_line ]]; then
            echo "QUICK=--piiguard-quick" >> "$GITHUB_ENV"
          fi
[% endif %]
      - uses: actions/setup-python@v6
        with:
          python-version: "[[ python ]]"
[% if is_model %]
      - uses: actions/cache/restore@v5
        id: models
        with:
          path: .cache/huggingface/hub
          key: models-${{ hashFiles('**/pyproject.toml', '**/requirements.txt') }}
          restore-keys: models-
[% endif %]
      - name: Install
        run: |
[% for line in install %]
          [[ line ]]
[% endfor %]
      - name: Gate
        run: |
[% for line in gate %]
          [[ line ]]
[% endfor %]
[% if is_model %]
      - uses: actions/cache/save@v5   # a step of its own, so that a red gate keeps the model too
        if: ${{ !cancelled() && steps.models.outputs.cache-hit != 'true' && hashFiles('reports/run.md') != '' }}
        with:
          path: .cache/huggingface/hub
          key: ${{ steps.models.outputs.cache-primary-key }}
[% endif %]
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: piiguard
          path: reports/
      - name: Comment on the pull request
        if: >
          !cancelled() && hashFiles('reports/run.md') != ''
          && github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          { echo '<!-- [[ title ]] -->'; cat reports/run.md; } > comment.md
          issues="repos/$GITHUB_REPOSITORY/issues"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith("<!-- [[ title ]] -->"))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@comment.md
          else
            gh api --silent "$issues/$NUMBER/comments" --field body=@comment.md
          fi
