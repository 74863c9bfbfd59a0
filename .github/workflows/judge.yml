name: judge
on: [push, pull_request]
permissions:
  contents: read
jobs:
  judge:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install judge
        run: |
          rustup update stable
          cargo +stable install --locked --path judge
      - name: Judge
        run: judge run --report "markdown=$GITHUB_STEP_SUMMARY" --report results.json --report results.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results
          path: results.*
