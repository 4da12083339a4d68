#!/bin/sh
# The compiler of `make fuzz-build`. RUSTFLAGS would build every dependency again, so this sets
# cfg(fuzzing) for the core alone. It lints the targets while it builds them.
case ${CARGO_PKG_NAME-} in
  agentscroll) exec "$@" --cfg fuzzing ;;
  agentscroll-fuzz) exec clippy-driver "$@" -D warnings ;;
  *) exec "$@" ;;
esac
