#!/bin/sh
# rustdoc, allowed to write JSON, which is not yet stable. Given to cargo itself, the variable would
# rebuild the dependencies.
RUSTC_BOOTSTRAP=1 exec rustdoc "$@"
