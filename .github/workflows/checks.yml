# The checks that need neither a GPU nor nvcc, by the scripts that contributors run themselves.
name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    name: ${{ matrix.script }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        script:
          - ./run test
          - ./run lint
          - .ci/sanitizers
          - .ci/arm
          - .ci/shared-hdf5
          - .ci/conda
          - .ci/install
    env:
      CMAKE_ARGS: -DHISTKIT_CUDA=OFF
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the installation tests build earlier releases
      - if: matrix.script == '.ci/conda'
        uses: mamba-org/setup-micromamba@v2
      - run: ${{ matrix.script }}
