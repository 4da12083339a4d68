mod agent;
mod editor;

pub use agent::*;
pub use editor::*;
