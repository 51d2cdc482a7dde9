name: vouch
on:
  issues: { types: [labeled] }
  issue_comment: { types: [created] }
  pull_request: { types: [labeled] }
  pull_request_review: { types: [submitted] }
permissions: {}
jobs:
  vouch:
    # This only saves starting a machine. vouch asks GitHub who has write access.
    if: >-
      github.event.label.name == 'vouch' ||
      startsWith(github.event.comment.body, '/vouch') && contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.comment.author_association) ||
      (startsWith(github.event.pull_request.head.ref, 'vouch/') || startsWith(github.event.review.body, '/vouch')) &&
      contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.review.author_association)
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions: { contents: write, issues: write, pull-requests: write }
    concurrency:
      group: vouch-${{ github.event.issue.number || github.event.pull_request.number }}
      cancel-in-progress: ${{ github.event.comment.body == '/vouch cancel' }}
    steps:
      - name: Install vouch and its sandbox
        env:
          ARCHIVE: ${{ vars.VOUCH_ARCHIVE_URL }}
          SHA256: ${{ vars.VOUCH_ARCHIVE_SHA256 }}
        run: |
          sudo apt-get update -q && sudo apt-get install -qy bubblewrap apparmor-profiles
          sudo apparmor_parser -r /usr/share/apparmor/extra-profiles/bwrap-userns-restrict
          curl -fsSL "$ARCHIVE" -o vouch.tar.gz
          echo "$SHA256  vouch.tar.gz" | sha256sum --check
          sudo tar -xzf vouch.tar.gz -C /usr/local/bin vouch
      # Install here the toolchains and dependencies that the project's tests need.
      - name: Work
        env:
          GITHUB_TOKEN: ${{ github.token }}
          VOUCH_BASE_URL: ${{ vars.VOUCH_BASE_URL }}
          VOUCH_MODEL: ${{ vars.VOUCH_MODEL }}
          VOUCH_API_KEY: ${{ secrets.VOUCH_API_KEY }}
          # A run names its folders, so they are the same in every job.
          XDG_STATE_HOME: /tmp/vouch/state
          XDG_CACHE_HOME: /tmp/vouch/cache
        run: exec vouch github event
