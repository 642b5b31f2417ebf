# Copy this to .github/workflows/, and name ratecheck[plot] in your requirements.txt.
name: Rates

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  rates:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
          cache: pip
      - name: Install
        run: pip install -r requirements.txt
      - name: Check
        run: pytest -n auto --rate-report rate-report
      - name: Keep the report, above all after a failure
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: rate-report
          path: rate-report
