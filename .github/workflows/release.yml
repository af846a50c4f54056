# Builds a binary for each platform. For a version's tag, it attaches them to a draft release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, platform: linux-x86_64 }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64 }
          - { runner: macos-latest, platform: macos-arm64 }
          - { runner: windows-latest, platform: windows-x86_64, ending: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      NAME: fragreel-${{ matrix.platform }}
      BINARY: target/release/fragreel${{ matrix.ending }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update --no-self-update stable
      - run: cargo build --release --locked
      - name: The tag is the program's version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "fragreel ${GITHUB_REF_NAME#v}"
      - name: The presets give their reference pictures
        run: '"$BINARY" test presets'
      - name: Pack
        run: |
          mkdir "$NAME"
          cp -r "$BINARY" README.md LICENSE-MIT LICENSE-APACHE docs presets "$NAME"
          cp fonts/LICENSE "$NAME/LICENSE-FONT"
          cargo vendor --locked --quiet target/vendor > /dev/null
          (cd target/vendor && find . -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) \
            | sort | xargs tail -n +1) > "$NAME/LICENSE-DEPENDENCIES"
          tar czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.NAME }}
          path: ${{ env.NAME }}.tar.gz

  publish:
    needs: build
    if: github.ref_type == 'tag'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft ./*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
