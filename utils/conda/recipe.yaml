# A conda package of the tarball. conda-forge has no Zydis, libcsv or libiberty to build against, so
# the package brings its libraries along. docs/install.md has the commands.
package:
  name: hearth
  version: 0.1.0

source:
  path: ${{ env.get("HEARTH_TARBALL") }}

build:
  script: cp -R bin lib share "$PREFIX"
  dynamic_linking:
    binary_relocation: false

tests:
  - script: hearth --version

about:
  summary: Sample-based profile-guided optimisation of code and data
  license: Apache-2.0 WITH LLVM-exception
