mod block;
mod plugin;
mod session;

pub use block::*;
pub use plugin::*;
pub use session::*;

/// A class name without its package, which some writers include.
pub(crate) fn simple_name(class: &[u8]) -> &[u8] {
    class.rsplit(|byte| *byte == b'.').next().unwrap_or(class)
}
