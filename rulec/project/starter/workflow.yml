name: Rulebooks

on: [push, pull_request]

env:
  # ==== THE ONE SETTING: where rulec is installed from ====
  # rulec is on no package index. Give its git address and a tag or commit, or a wheel in this repository:
  #   git+https://example.com/someone/rulec.git@v0.1.0
  #   ./tools/rulec-0.1.0-py3-none-any.whl
  RULEC_SOURCE: ""

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install rulec
        run: |
          if [ -z "$RULEC_SOURCE" ]; then
            echo "::error::Set RULEC_SOURCE at the top of .github/workflows/rulebooks.yml."
            exit 1
          fi
          python -m pip install "$RULEC_SOURCE"
      - name: Look for mistakes
        run: rulec check --format github
      - name: Run the examples, and see that generated/ is up to date
        run: rulec build --check --format github
      - name: Make the PDFs
        run: rulec build
      - uses: actions/upload-artifact@v4
        with:
          name: sheets
          path: generated/**/*.pdf
          if-no-files-found: error
