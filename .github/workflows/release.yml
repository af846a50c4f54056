# Builds a wheel and an archive for each platform. For a version's tag, it attaches them to a draft release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  dependencies:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: cargo install --locked cargo-deny
      - run: cargo deny --locked check advisories licenses sources

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-26, target: aarch64-apple-darwin }
          - { runner: macos-26-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, scripts: Scripts, ending: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      # The name and the layout that `cargo binstall` looks for.
      NAME: fragreel-${{ matrix.target }}
      SCRIPTS: target/venv/${{ matrix.scripts || 'bin' }}
      BINARY: target/venv/${{ matrix.scripts || 'bin' }}/fragreel${{ matrix.ending }}
      MACOSX_DEPLOYMENT_TARGET: "11.0"
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup update --no-self-update stable
      # Without nasm, OpenH264 leaves out its assembly for x86 and says nothing.
      - if: matrix.target == 'x86_64-apple-darwin'
        run: brew install nasm
      - if: runner.os == 'Windows'
        run: choco install --yes --no-progress nasm && echo 'C:\Program Files\NASM' >> "$GITHUB_PATH"
      - name: Gather the dependencies' licences
        run: |
          cargo vendor --locked --quiet target/vendor > /dev/null
          (cd target/vendor && find . -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
            | sort | xargs tail -n +1) > LICENSE-DEPENDENCIES
      # On Linux this builds in a container with an old glibc, so that both the wheel and the archive run widely.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          before-script-linux: if [ "$(uname -m)" = x86_64 ]; then dnf install -y --enablerepo=powertools nasm; fi
          args: --release --out dist --target-dir wheel-build
      - name: Install the wheel
        run: |
          python -m venv target/venv
          "$SCRIPTS/python" -m pip install --no-index dist/*.whl
      - name: The tag is the program's version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "fragreel ${GITHUB_REF_NAME#v}"
      - name: The presets give their reference pictures
        run: '"$BINARY" test presets'
      - name: Pack
        run: |
          mkdir -p "$NAME/fonts"
          cp -r "$BINARY" README.md LICENSE-* docs presets "$NAME"
          cp fonts/LICENSE* "$NAME/fonts"
          tar czf "$NAME.tar.gz" "$NAME"
          cp dist/*.whl .
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ env.NAME }}
          path: |
            *.tar.gz
            *.whl

  publish:
    needs: [build, dependencies]
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft ./*.tar.gz ./*.whl
        env:
          GH_TOKEN: ${{ github.token }}
