# A tag such as v1.0.0 publishes the programs and their packages as a release, and the site on GitHub Pages.
# Started by hand on a branch, it builds everything and publishes nothing. See docs/releasing.md.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  version:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - name: Check that the tag is the version in Cargo.toml
        if: github.ref_type == 'tag'
        run: grep --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

  program:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          # These images have glibc 2.17, the oldest that Rust supports. `wheel` is the tag that the build must earn.
          - os: ubuntu-24.04
            target: x86_64-unknown-linux-gnu
            image: quay.io/pypa/manylinux2014_x86_64
            wheel: manylinux_2_17_x86_64
          - os: ubuntu-24.04-arm
            target: aarch64-unknown-linux-gnu
            image: quay.io/pypa/manylinux2014_aarch64
            wheel: manylinux_2_17_aarch64
          - os: macos-latest
            target: aarch64-apple-darwin
            wheel: macosx_11_0_arm64
          - os: macos-latest
            target: x86_64-apple-darwin
            wheel: macosx_11_0_x86_64
            cross: true
          - os: windows-latest
            target: x86_64-pc-windows-msvc
            wheel: win_amd64
            suffix: .exe
            rustflags: -Ctarget-feature=+crt-static
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: target/${{ matrix.target }}/dist/mcplings${{ matrix.suffix }}
      RUSTFLAGS: ${{ matrix.rustflags }}
      # Without this, the C code would be compiled for the runner's own macOS.
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      # With these, the program prints `uvx mcplings` or `npx -y mcplings` when it was started that way.
      PUBLISH_TO_PYPI: ${{ vars.PUBLISH_TO_PYPI }}
      PUBLISH_TO_NPM: ${{ vars.PUBLISH_TO_NPM }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: |
          rustup toolchain install stable --profile minimal --target "$TARGET" --no-self-update
          rustup default stable
      - if: ${{ !matrix.image }}
        run: cargo build --locked --profile dist --target "$TARGET"
      # The actions' Node needs a newer glibc, so only this step runs in the image, with the runner's Rust.
      - name: Build with the old glibc
        if: ${{ matrix.image }}
        env:
          IMAGE: ${{ matrix.image }}
        run: |
          docker run --rm --user "$(id -u):$(id -g)" --workdir /source \
            --volume "$PWD:/source" --volume "$(rustc --print sysroot):/rust:ro" \
            --env CARGO_HOME=/tmp/cargo --env RUSTC=/rust/bin/rustc --env PUBLISH_TO_PYPI --env PUBLISH_TO_NPM \
            "$IMAGE" /rust/bin/cargo build --locked --profile dist --target "$TARGET"
      - run: .ci/package "$PROGRAM" files
      - name: Check that the program needs no newer system than we promise
        env:
          WHEEL: ${{ matrix.wheel }}
        run: ls files/*-"$WHEEL".whl
      - name: Run both packages
        if: ${{ !matrix.cross }}
        run: |
          pipx run uv tool run --offline --from files/*.whl mcplings validate
          npx -y --offline -p ./files/mcplings-[0-9]*.tgz -p ./files/mcplings-[a-z]*.tgz mcplings validate
      # Every platform makes the same launcher, and the release takes one of them.
      - if: matrix.target != 'x86_64-unknown-linux-gnu'
        run: rm files/mcplings-[0-9]*.tgz
      - name: Pack the program with its licence
        run: |
          name="mcplings-${GITHUB_REF_NAME//\//-}-$TARGET"
          mkdir "$name"
          cp "$PROGRAM" LICENSE README.md "$name"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "files/$name.zip" "$name"
          else
            tar -czf "files/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: program-${{ matrix.target }}
          path: files
          if-no-files-found: error

  site:
    needs: version
    uses: ./.github/workflows/web.yml

  release:
    if: github.ref_type == 'tag'
    needs: [program, site]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: program-*
          path: files
          merge-multiple: true
      - uses: actions/download-artifact@v7
        with:
          name: site
          path: site
      - run: tar -czf "files/mcplings-$GITHUB_REF_NAME-site.tar.gz" site
      - run: cd files && sha256sum mcplings-* >SHA256SUMS
      - run: >-
          gh release create "$GITHUB_REF_NAME" files/* --repo "$GITHUB_REPOSITORY"
          --verify-tag --generate-notes --prerelease="$IS_PRERELEASE"
        env:
          GH_TOKEN: ${{ github.token }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}

  # GitHub refuses this job for a tag until the environment has a rule for it. See docs/releasing.md.
  pages:
    if: vars.PUBLISH_TO_PAGES == 'true' && !contains(github.ref_name, '-')
    needs: release
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: site
          path: site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v5

  pypi:
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: release
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: program-*
          path: files
          merge-multiple: true
      - run: mkdir dist && mv files/*.whl dist
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          skip-existing: true

  npm:
    if: vars.PUBLISH_TO_NPM == 'true'
    needs: release
    runs-on: ubuntu-latest
    environment: npm
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: program-*
          path: files
          merge-multiple: true
      # Trusted publishing needs npm 11.5.1, and Node 22 comes with an older one.
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      # The launcher goes last, so that nobody gets it before its programs. A second run skips what is there.
      - env:
          NPM_TAG: ${{ contains(github.ref_name, '-') && 'next' || 'latest' }}
        run: |
          version="${GITHUB_REF_NAME#v}"
          for file in ./files/mcplings-[a-z]*.tgz "./files/mcplings-$version.tgz"; do
            name="$(basename "$file" "-$version.tgz")"
            [ -n "$(npm view "$name@$version" version 2>/dev/null)" ] || npm publish "$file" --tag "$NPM_TAG"
          done
