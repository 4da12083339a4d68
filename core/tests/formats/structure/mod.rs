//! The rules of `docs/architecture.md` and `docs/adding-an-agent.md`, checked on the source.

mod layers;
mod shape;
mod source;
