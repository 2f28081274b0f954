# Needs Settings > Pages > Source set to "GitHub Actions".
name: Deploy the site

on:
  workflow_run:
    workflows: [Test]
    branches: [main]
    types: [completed]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency: pages

jobs:
  deploy:
    # A pull request from a fork can also have a branch called main.
    if: >-
      github.event_name == 'workflow_dispatch' ||
      (github.event.workflow_run.conclusion == 'success' && github.event.workflow_run.event == 'push')
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.workflow_run.head_sha }}
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: rustup toolchain install 1.96.0 --profile minimal && rustup default 1.96.0
      - run: npm run build
      - uses: actions/upload-pages-artifact@v3
        with:
          path: www/dist
      - id: deployment
        uses: actions/deploy-pages@v4
